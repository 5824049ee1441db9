//! The islands of a layout, each in the pixels of its own texture.

use glam::{DMat3, DVec2, DVec3, UVec2, Vec3};

use crate::error::Result;
use crate::mesh::Mesh;
use crate::model::Piece;
use crate::options::{GroupBy, GroupLayout, Options};
use crate::pieces::Scene;
use crate::stacks::Lying;

pub struct Island {
    /// Islands of different texture sets never meet.
    pub set: usize,
    pub group: usize,
    pub tiled: bool,
    pub weight: f64,
    /// Of all its triangles, though they may lie on each other.
    pub area_px: f64,
    pub area_m: f64,
}

pub struct Survey<'a> {
    pub scene: Scene<'a>,
    pub islands: Vec<Island>,
    /// The texture size of each set.
    pub sizes_px: Vec<DVec2>,
}

impl<'a> Survey<'a> {
    pub fn new(meshes: &'a [Mesh<'a>], options: &Options) -> Result<Self> {
        let mut scene = Scene::new(meshes, DVec2::ONE, |_| Ok(()))?;
        let by_table = !matches!(options.group_by, GroupBy::Auto | GroupBy::None | GroupBy::Tile);
        let in_sets = by_table && options.group_layout == GroupLayout::TextureSets;
        let mut names = std::collections::BTreeMap::new();
        let mut sizes_px = vec![UVec2::from(options.texture_px()).as_dvec2()];
        let mut islands = Vec::new();
        for source in &scene.sources {
            let mesh = &meshes[source.mesh];
            let of = mesh.groups.filter(|_| by_table).map(|of| of[source.first_triangle as usize]);
            let group = of.map_or(0, |of| {
                let group = &mesh.group_table[of as usize];
                *names.entry(&group.name).or_insert_with(|| {
                    let side = |axis: usize| {
                        let sides = [
                            options.texture_size[axis],
                            group.texture_size[axis],
                            options.texture_px()[axis],
                        ];
                        f64::from(sides.into_iter().find(|&side| side > 0).unwrap_or(1))
                    };
                    sizes_px.push(DVec2::new(side(0), side(1)));
                    sizes_px.len() - 1
                })
            });
            let set = if in_sets { group } else { 0 };
            islands.push(Island { set, group, tiled: false, weight: 1.0, area_px: 0.0, area_m: 0.0 });
        }
        for (mesh, of_triangle) in meshes.iter().zip(&scene.islands) {
            let to_metres = DMat3::from_cols_array_2d(&mesh.to_metres).transpose();
            for (triangle, (corners, &island)) in mesh.triangles.iter().zip(of_triangle).enumerate() {
                let island = &mut islands[island as usize];
                island.tiled |= mesh.tiled.is_some_and(|tiled| tiled[triangle]);
                if let Some(weights) = mesh.weights.filter(|_| island.weight == 1.0) {
                    island.weight = weights[triangle].into();
                }
                let [a, b, c] = corners.map(|corner| mesh.point(corner) * sizes_px[island.set]);
                island.area_px += (b - a).perp_dot(c - a).abs() / 2.0;
                if let Some(positions) = mesh.positions {
                    let [a, b, c]: [DVec3; 3] = corners.map(|corner| {
                        to_metres * Vec3::from(positions[mesh.vertex(corner) as usize]).as_dvec3()
                    });
                    island.area_m += (b - a).cross(c - a).length() / 2.0;
                }
            }
        }
        for (piece, island) in scene.pieces.iter_mut().zip(&islands) {
            let Piece { outline, hull, area, .. } = piece;
            outline.points.iter_mut().chain(hull).for_each(|point| *point *= sizes_px[island.set]);
            *area *= sizes_px[island.set].element_product();
        }
        Ok(Self { scene, islands, sizes_px })
    }

    pub fn size_px(&self, island: usize) -> DVec2 {
        self.sizes_px[self.islands[island].set]
    }

    pub fn lying(&self, island: usize) -> Lying<'_> {
        let centre_px = self.scene.sources[island].centre_uv * self.size_px(island);
        Lying { piece: &self.scene.pieces[island], centre_px, class: 0, tiled: self.islands[island].tiled }
    }
}
