//! The sentences that tell a user what to look at.

use glam::{DVec2, IVec2, Vec2};

use super::{Before, Report, overlaps};
use crate::allocate::{Packing, Part};
use crate::bin_packer::Shortfall;
use crate::geometry::{Outline, udim};
use crate::options::{Avoid, GroupBy, GroupLayout, ScaleMode};
use crate::pack::apply::Applied;
use crate::prepare::canvas;
use crate::prepare::face_name::FaceName;
use crate::prepare::pieces::Source;
use crate::prepare::prepared::Prepared;
use crate::problem::Frame;
use crate::verify::shapes::Shapes;
use crate::verify::{self};

/// An island that spans this share of the frame leaves the scale no room to grow.
const CAPPING_SPAN: f64 = 0.995;
/// At a higher coverage the texture is about as full as it would be without such an island.
const CAPPED_COVERAGE: f64 = 0.6;
/// Below this coverage the texture is nearly empty.
const EMPTY_COVERAGE: f64 = 0.05;
/// Margins that take this share of such a texture are the cause. A few islands leave the rest unused.
const CROWDING_MARGINS: f64 = 0.3;

impl Report {
    pub(super) fn add_warnings(
        &mut self,
        prepared: &Prepared,
        before: &Before,
        packings: &[Packing],
        applied: &Applied,
    ) {
        let (scene, options) = (prepared.scene, prepared.options);
        let parts = || packings.iter().flat_map(|packing| packing.parts.iter().flatten());
        let fills = options.scale_mode == ScaleMode::Fit;
        self.capping_island =
            (fills && self.coverage < CAPPED_COVERAGE).then(|| spanning_island(prepared, parts())).flatten();

        let name = |island| FaceName::of_island(scene, island);
        let some = |count: usize, first: usize| match count {
            1 => format!("The island at {}", name(first)),
            _ => format!("{count} islands, such as the one at {},", name(first)),
        };
        let either =
            |count: usize, one: &'static str, many: &'static str| if count == 1 { one } else { many };
        let (folded, flat, straddlers) =
            (self.folded_islands, self.zero_area_islands, &prepared.groups.straddlers);
        let is_empty = fills && self.coverage < EMPTY_COVERAGE;
        let is_short_of_tiles = prepared.groups.layout == GroupLayout::Tiles
            && (2..self.groups.len()).contains(&(options.tiles as usize));
        let mut warnings = vec![
            self.kept_input.then(|| {
                let why = if fills { "no fuller layout was found" } else { "no other layout was found in as few tiles" };
                format!("The UVs were kept as they were: they meet every setting, and {why}")
            }),
            (self.pinned_islands == self.islands).then(|| "Nothing moved, since every island is pinned".into()),
            self.capping_island.map(|island| {
                let island = some(1, island);
                format!("{island} spans the texture and caps the scale. Cut or shrink it to enlarge the rest")
            }),
            (is_empty && parts().any(|part| margin_share(prepared, part) > CROWDING_MARGINS)).then(|| {
                "The margins and the border leave the islands almost no room. Use smaller ones, or a larger texture".into()
            }),
            scene.sources.iter().position(|source| source.folded).map(|first| {
                let folds = either(folded, "folds over itself", "fold over themselves");
                format!("{} {folds} and will not bake cleanly", some(folded, first))
            }),
            (scene.pieces.iter().position(|piece| piece.area == 0.0))
                .map(|first| format!("{} {} zero UV area", some(flat, first), either(flat, "has", "have"))),
            straddlers.first().map(|&first| {
                let (islands, lies) = (some(straddlers.len(), first), either(straddlers.len(), "lies", "lie"));
                format!("{islands} {lies} in several groups, and went whole with the one that has most of it")
            }),
            is_short_of_tiles.then(|| format!("There are more groups than tiles, so {} tiles were filled", self.tiles.len())),
            before.separated.filter(|_| !self.kept_input).map(|[one, other]| {
                format!("Stacked islands were separated, such as those at {} and {}", name(one), name(other))
            }),
            before.parted_across_tiles.filter(|_| !self.kept_input).map(|[one, other]| {
                format!("Islands that lay alike in different tiles were not kept as a stack, such as those at {} and {}", name(one), name(other))
            }),
            (prepared.groups.by == GroupBy::Tile).then(|| scene.sources.iter().position(is_beyond_tiles)).flatten().map(|first| {
                format!("{} lay outside the UDIM tiles, and counted as part of the nearest", some(1, first))
            }),
            offsets_cover_obstacles(prepared, applied).then(|| "Islands that are offset from their stacks now lie on pinned or avoided ones".into()),
            before.pinned_overlap.map(|[one, other]| {
                format!("Pinned islands overlap each other and were left so, such as those at {} and {}", name(one), name(other))
            }),
            offset_into_filled_tile(prepared, packings).map(|(island, tile)| {
                format!("{} keeps its offset from its stack, and now lies in tile {tile}, which was filled too", some(1, island))
            }),
        ];
        if options.avoid != Avoid::All {
            let is_moved = |island: u32| {
                !prepared.assembly.traits[prepared.assembly.links[island as usize].piece as usize].pinned
            };
            let covered = self
                .tiles
                .iter()
                .find_map(|&tile| overlaps::covered_triangle(scene, &applied.uv, udim::tile(tile), is_moved));
            warnings.push(covered.map(|(mesh, triangle)| {
                let face = FaceName::of_triangle(scene, mesh, triangle);
                format!("Packed islands overlap unselected ones of the same material, as at {face}")
            }));
        }
        warnings.push(parts().find_map(|part| part.shortfall).map(|shortfall| explain(shortfall).into()));
        self.warnings = warnings.into_iter().flatten().collect();
    }
}

fn is_beyond_tiles(source: &Source) -> bool {
    udim::nearest(source.centre_uv).as_dvec2() != source.centre_uv.floor()
}

fn offsets_cover_obstacles(prepared: &Prepared, applied: &Applied) -> bool {
    let assembly = &prepared.assembly;
    let mut with_both = prepared
        .canvases
        .iter()
        .enumerate()
        .filter(|(_, canvas)| canvas.stack_reach > 0 && !canvas.obstacles.is_empty());
    with_both.any(|(index, canvas)| {
        let offset = assembly.links.iter().zip(&prepared.scene.sources).filter(|(link, _)| {
            let traits = assembly.traits[link.piece as usize];
            link.tiles != IVec2::ZERO
                && !traits.pinned
                && canvas::of_group(&prepared.groups, traits.group as usize) == index
        });
        let mut shapes = Shapes::default();
        shapes.push(offset.flat_map(|(_, source)| {
            let point = |&corner: &u32| Vec2::from(applied.uv[source.mesh][corner as usize]).as_dvec2();
            source.rings.iter().map(move |ring| ring.iter().map(point))
        }));
        shapes.push_obstacles(
            canvas.obstacles.iter().flat_map(Outline::rings).map(|ring| ring.iter().copied()),
        );
        verify::check(&shapes, &Frame { size: DVec2::ZERO, margin: 0.0, border: f64::NEG_INFINITY }).is_err()
    })
}

/// An island that is offset from its stack into a tile that was filled, and that tile's number.
pub fn offset_into_filled_tile(prepared: &Prepared, packings: &[Packing]) -> Option<(usize, u32)> {
    prepared.canvases.iter().zip(packings).filter(|(canvas, _)| canvas.stack_reach > 0).find_map(
        |(_, packing)| {
            let filled: Vec<IVec2> = packing.parts.iter().flatten().map(|part| part.bin.tile).collect();
            packing.parts.iter().flatten().find_map(|part| {
                part.pieces.iter().flat_map(|&piece| prepared.members.get(piece as usize)).find_map(
                    |&island| {
                        let tiles = prepared.assembly.links[island as usize].tiles;
                        let tile = part.bin.tile + tiles;
                        (tiles != IVec2::ZERO && filled.contains(&tile))
                            .then(|| (island as usize, udim::number(tile)))
                    },
                )
            })
        },
    )
}

/// The size of each piece's box where it lies.
fn boxes<'a>(prepared: &'a Prepared, part: &'a Part) -> impl Iterator<Item = (u32, DVec2)> + Clone {
    part.pieces.iter().zip(&part.layout.placements).map(|(&piece, placement)| {
        (piece, prepared.assembly.pieces[piece as usize].placed_bounds(placement, part.layout.scale).size())
    })
}

/// The share of a bin that the border and the margins around the pieces' boxes take.
fn margin_share(prepared: &Prepared, part: &Part) -> f64 {
    let frame = part.bin.frame;
    let margins = boxes(prepared, part).map(|(_, size)| frame.margin * (frame.margin + size.element_sum()));
    1.0 + (margins.sum::<f64>() - frame.extent().element_product()) / frame.size.element_product()
}

/// The first island that spans its tile, unless they all do, as then none holds the others back.
fn spanning_island<'a>(prepared: &Prepared, parts: impl Iterator<Item = &'a Part> + Clone) -> Option<usize> {
    let mut spans = parts.filter(|_| prepared.groups.layout != GroupLayout::Regions).flat_map(|part| {
        boxes(prepared, part)
            .map(|(piece, size)| (piece, (size / part.bin.frame.inner()).max_element() >= CAPPING_SPAN))
    });
    let (piece, _) = spans.clone().find(|&(_, spans)| spans)?;
    (!spans.all(|(_, spans)| spans)).then(|| prepared.island_of(piece))
}

fn explain(shortfall: Shortfall) -> &'static str {
    match shortfall {
        Shortfall::TooRestricted => {
            "The search did no better than plain rows. \
            Try it without the grid resolution, search depth or alignment that you set"
        }
        Shortfall::InRows => {
            "The chosen method has no room for so many margins, so the islands were laid in plain rows"
        }
        Shortfall::FarBelowRows => {
            "The chosen method covers far less than plain rows would. Use Strip mode with the Best method"
        }
    }
}
