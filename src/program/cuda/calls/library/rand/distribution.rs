//! Turns random words into numbers.

use std::f64::consts::TAU;

use super::engine::Engine;

#[derive(Clone, Copy)]
pub enum Shape {
    Bits,
    Uniform,
    /// Log-normal if it is `exponential`.
    Normal {
        mean: f64,
        deviation: f64,
        exponential: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Distribution {
    pub shape: Shape,
    pub double: bool,
}

impl Distribution {
    /// Adds one number, or a pair of normal ones by Box and Muller's method.
    pub fn draw(self, engine: &mut Engine, numbers: &mut Vec<f64>) {
        match self.shape {
            Shape::Bits => numbers.push(engine.next().into()),
            Shape::Uniform => numbers.push(self.uniform(engine)),
            Shape::Normal { mean, deviation, exponential } => {
                let radius = (-2.0 * libm::log(self.uniform(engine))).sqrt();
                let pair =
                    <[f64; 2]>::from(libm::sincos(TAU * self.uniform(engine))).map(|x| mean + deviation * radius * x);
                numbers.extend(if exponential { pair.map(libm::exp) } else { pair });
            }
        }
    }

    /// Above 0, and at most 1.
    fn uniform(self, engine: &mut Engine) -> f64 {
        let first = engine.next();
        if self.double {
            ((u64::from(first) ^ u64::from(engine.next()) << 21) as f64 + 0.5) / (1u64 << 53) as f64
        } else {
            ((first as f32 + 0.5) / (1u64 << 32) as f32).into()
        }
    }
}
