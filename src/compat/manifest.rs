//! A manifest's released fields: points that are whole numbers, hints that are only text, and budgets with a maximum.

use crate::lesson::{Budget, Limit, Manifest, Points};

impl Manifest {
    pub(crate) fn with_released_fields(mut self) -> Self {
        let whole = |points: Points| points.as_f64().round() as u32;
        self.fault_free_points = whole(self.fault_free_worth);
        self.cases.iter_mut().for_each(|case| case.points = whole(case.worth));
        self.hints = self.advice.iter().map(|hint| hint.text.clone()).collect();
        self.buffers.iter_mut().for_each(|buffer| buffer.ty = buffer.element.ty());
        let budget =
            |Limit { counter, per, max, cases, help, .. }| Some(Budget { counter, per, max: max?, cases, help });
        self.budgets = self.limits.iter().cloned().filter_map(budget).collect();
        self
    }
}
