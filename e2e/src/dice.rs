//! Random choices that can be repeated.

/// Starts from `E2E_SEED`, or from 1.
pub struct Dice(u64);

impl Dice {
    pub fn seeded() -> Self {
        let seed = std::env::var("E2E_SEED").map_or(1, |seed| seed.parse().expect("E2E_SEED is a number"));
        eprintln!("E2E_SEED={seed}");
        Self(seed)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }
}
