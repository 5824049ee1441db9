//! The options that only the add-on reads, since they name things in Blender.

use super::define::{choices, options};

choices! {
    /// Which way the green of a normal map points.
    NormalFormat {
        /// Green points up, as Blender, glTF and Unity expect
        OpenGl = "OPENGL", "OpenGL";
        /// Green points down, as Unreal expects
        DirectX = "DIRECTX", "DirectX";
    }
}

options! {
    HostOptions
    {
        /// The UV map to read. Empty takes each mesh's active map. Set it when objects have different
        /// maps active
        source_uv_map: String = String::new(), "Source Map", "maps"
    }
    {
        /// The UV map to write, which is made if it is missing. Empty takes the source. Set it for a
        /// lightmap
        target_uv_map: String = String::new(), "Target Map", "maps"
    }
    {
        /// Redraws the materials' images for the new layout. Turn it on when the model is already painted
        carry_textures: bool = false, "Carry Textures", "textures"
    }
    {
        /// Also makes one material, with one image for each channel. Turn it on to cut draw calls
        merge_materials: bool = false, "Merge Materials", "textures"; only with carry_textures = "True"
    }
    {
        /// Which way the green of the normal maps points. Choose DirectX for maps that were made for Unreal
        normal_format: NormalFormat = NormalFormat::OpenGl, "Normal Format", "textures";
        only with carry_textures = "True"
    }
    {
        /// The folder that new images are saved in. Leave it empty to pack them into the .blend file
        image_directory: String = String::new(), "Image Folder", "textures"; only with carry_textures = "True"
    }
}
