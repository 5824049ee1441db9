//! Writes PNG files. Blender's own writer takes longer than all the rest of a carry.

use std::io::Write;

use crate::carry::texels::{Samples, Texels};

/// A file of the first 1, 3 or 4 channels, or none for floats.
pub fn encode(image: &Texels, channels: usize) -> Option<Vec<u8>> {
    fn rows<T: Copy, const BYTES: usize, const CHANNELS: usize>(
        texels: &[[T; 4]],
        width: usize,
        to_bytes: impl Fn(T) -> [u8; BYTES],
        file: &mut impl Write,
    ) -> std::io::Result<()> {
        let mut line = vec![[[0; BYTES]; CHANNELS]; width];
        texels.chunks(width).rev().try_for_each(|row| {
            for (stored, texel) in line.iter_mut().zip(row) {
                *stored = std::array::from_fn(|channel| to_bytes(texel[channel]));
            }
            file.write_all(line.as_flattened().as_flattened())
        })
    }
    fn write<const CHANNELS: usize>(image: &Texels, colour: png::ColorType) -> Option<Vec<u8>> {
        let (mut file, width) = (Vec::new(), image.size.x as usize);
        let mut encoder = png::Encoder::new(&mut file, image.size.x, image.size.y);
        encoder.set_color(colour);
        encoder.set_compression(png::Compression::Fast);
        encoder.set_filter(png::Filter::Up);
        if matches!(image.samples, Samples::Short(_)) {
            encoder.set_depth(png::BitDepth::Sixteen);
        }
        let mut writer = encoder.write_header().ok()?;
        let mut stream = writer.stream_writer_with_size(1 << 20).ok()?;
        match &image.samples {
            Samples::Byte(all) => rows::<_, 1, CHANNELS>(all, width, u8::to_be_bytes, &mut stream).ok(),
            Samples::Short(all) => rows::<_, 2, CHANNELS>(all, width, u16::to_be_bytes, &mut stream).ok(),
            Samples::Float(_) => None,
        }?;
        stream.finish().ok()?;
        writer.finish().ok()?;
        Some(file)
    }
    match channels {
        1 => write::<1>(image, png::ColorType::Grayscale),
        3 => write::<3>(image, png::ColorType::Rgb),
        4 => write::<4>(image, png::ColorType::Rgba),
        _ => None,
    }
}
