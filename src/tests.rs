//! Check and the carry, as a Rust caller has them: whatever the arrays hold, they answer or refuse.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::{CarryOptions, Content, Error, Extension, Mesh, Options, Stacks, carry_texture, check};

const CORNERS: usize = 9;
const UV: [[f32; 2]; 3] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];

fn points<const SIDES: usize>() -> impl Strategy<Value = Vec<[f32; SIDES]>> {
    let odd = select(&[f32::NAN, f32::INFINITY, f32::MAX, -1e30, 1e7, 1e-40]);
    let number = prop_oneof![30 => -1.0..2.0f32, 20 => select(&[0.0, 0.5, 1.0]), 1 => odd];
    let count = prop_oneof![20 => Just(CORNERS), 1 => 0..CORNERS];
    count.prop_flat_map(move |count| vec(proptest::array::uniform(number.clone()), count))
}

fn triangles() -> impl Strategy<Value = Vec<[u32; 3]>> {
    vec(proptest::array::uniform(prop_oneof![100 => 0..CORNERS as u32, 1 => any::<u32>()]), 0..5)
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_check_marks_every_triangle_or_refuses_the_mesh(
        (uv, positions, triangles) in (points(), points(), triangles()),
        stacks in select(&[Stacks::Separate, Stacks::Keep, Stacks::Overlapping, Stacks::Similar]),
    ) {
        let (mut mesh, mut options) = (Mesh::new(&uv, &triangles), Options::default());
        (mesh.positions, options.stacks) = (Some(&positions[..]), stacks);
        match check(&[mesh], &options) {
            Ok(checked) => {
                prop_assert_eq!([checked.culprits[0].len(), checked.islands[0].len()], [triangles.len(); 2]);
            }
            Err(error) => prop_assert!(matches!(error, Error::InvalidMesh { .. }), "{error}"),
        }
    }

    #[test]
    fn a_carry_fills_the_image_or_refuses(
        (old_uv, new_uv, positions, triangles) in (points(), points(), points(), triangles()),
        content in select(&[Content::Color, Content::Data, Content::NormalDirectX]),
        extension in select(&[Extension::Repeat, Extension::Mirror, Extension::Extend, Extension::Clip]),
        closest in any::<bool>(),
    ) {
        let mut options = CarryOptions::default();
        (options.content, options.extension, options.closest) = (content, extension, closest);
        (options.positions, options.texture_size) = (Some(&positions[..]), [5, 0]);
        match carry_texture(&[[9u16; 3]; 12], [4, 3], &old_uv, &new_uv, &triangles, &options) {
            Ok(image) => prop_assert_eq!(image.len(), 5 * 3),
            Err(error) => prop_assert!(matches!(error, Error::InvalidTexture(_)), "{error}"),
        }
    }
}

fn unmoved<const N: usize>(
    image: &[[u8; N]],
    size: [u32; 2],
    content: Content,
) -> Result<Vec<[u8; N]>, Error> {
    let options = CarryOptions { content, ..CarryOptions::default() };
    carry_texture(image, size, &UV, &UV, &[[0, 1, 2]], &options)
}

#[test]
fn each_channel_keeps_its_place() {
    assert_eq!(unmoved(&[[10]; 4], [2, 2], Content::Color).unwrap(), [[10]; 4]);
    assert_eq!(unmoved(&[[10, 20]; 4], [2, 2], Content::Color).unwrap(), [[10, 20]; 4]);
    assert_eq!(unmoved(&[[10, 20, 30, 40]; 4], [2, 2], Content::Data).unwrap(), [[10, 20, 30, 40]; 4]);
}

#[test]
fn an_image_that_cannot_be_carried_is_refused() {
    assert!(unmoved(&[[0; 0]; 4], [2, 2], Content::Color).is_err());
    assert!(unmoved(&[[0; 5]; 4], [2, 2], Content::Color).is_err());
    assert!(unmoved(&[[0; 3]; 4], [2, 3], Content::Color).is_err());
    assert!(unmoved::<3>(&[], [0, 0], Content::Color).is_err());
    assert!(unmoved(&[[0; 2]; 4], [2, 2], Content::NormalOpenGl).is_err());
    assert!(unmoved(&[[0; 3]; 4], [2, 2], Content::NormalOpenGl).is_err(), "it has no positions");
    assert!(unmoved(&[[0; 1]; 40_000], [40_000, 1], Content::Color).is_err());
}
