//! The options of a pack.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    Fast,
    Balanced,
    Best,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    Auto,
    Cpu,
    Cuda,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub effort: Effort,
    pub seed: u32,
    pub device: Device,
    pub attempts: u32,
    pub grid_resolution: u32,
    pub candidates: u32,
    pub search_depth: u32,
    pub alignment: u32,
    pub weight_area: f64,
    pub weight_waste: f64,
    pub weight_perimeter: f64,
    pub weight_contact: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            effort: Effort::Balanced,
            seed: 0,
            device: Device::Auto,
            attempts: 0,
            grid_resolution: 0,
            candidates: 0,
            search_depth: 0,
            alignment: 1,
            weight_area: 1.0,
            weight_waste: 0.5,
            weight_perimeter: 0.5,
            weight_contact: 0.5,
        }
    }
}
