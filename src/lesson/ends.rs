//! The extremes of what a task allows, as conditions that some case must meet.

use serde::Deserialize;

use super::{Case, Error, Expr, Lesson, Params, Venue};

/// A condition over a case's parameters, and over `NAME_min` and `NAME_max` of each input.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct End {
    text: String,
    condition: Expr,
}

impl TryFrom<String> for End {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Ok(Self { condition: Expr::from_text(&text)?, text })
    }
}

impl Lesson {
    /// The stated ends that, under one of these input seeds, no case on the simulator reaches.
    pub(crate) fn missed_ends(&self, input_seeds: &[u64]) -> Result<Vec<&str>, Error> {
        let cases: Vec<_> = self.manifest.cases.iter().filter(|case| case.on == Venue::All).collect();
        let mut missed: Vec<&str> = Vec::new();
        for &seed in input_seeds.iter().filter(|_| !self.manifest.ends.is_empty()) {
            let facts: Vec<Params> = cases.iter().map(|case| self.facts(case, seed)).collect::<Result<_, _>>()?;
            for End { text, condition } in &self.manifest.ends {
                let mut is_reached = false;
                for (case, facts) in cases.iter().zip(&facts) {
                    let value = condition.eval(facts).map_err(|why| self.invalid(case, &format!("`{text}`: {why}")))?;
                    is_reached |= value != 0;
                }
                if !is_reached && !missed.contains(&text.as_str()) {
                    missed.push(text);
                }
            }
        }
        Ok(missed)
    }

    /// What a condition may ask about a case. An input's extremes are rounded outwards to whole numbers.
    fn facts(&self, case: &Case, input_seed: u64) -> Result<Params, Error> {
        let problem = self.pose(case, input_seed, 0)?;
        let mut facts = Params::new();
        for (name, array) in &problem.inputs {
            let values = || (0..array.len()).map(|index| array.get(index).as_f64());
            facts.insert(format!("{name}_min"), values().fold(f64::INFINITY, f64::min).floor() as i64);
            facts.insert(format!("{name}_max"), values().fold(f64::NEG_INFINITY, f64::max).ceil() as i64);
        }
        facts.extend(problem.params);
        Ok(facts)
    }
}
