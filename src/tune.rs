pub fn tune(name: &str, usual: f64) -> f64 { std::env::var(name).map_or(usual, |v| v.parse().unwrap()) }
