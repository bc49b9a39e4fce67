//! Confidence intervals.

/// The mean of a sample, and where the true mean lies with 95% confidence, by Student's t.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    pub(crate) mean: f64,
    /// A single value says nothing of its spread.
    pub(crate) bounds: Option<[f64; 2]>,
}

impl Interval {
    pub(crate) fn of(sample: &[f64]) -> Self {
        let count = sample.len() as f64;
        let mean = sample.iter().sum::<f64>() / count;
        let bounds = (sample.len() > 1).then(|| {
            let squares: f64 = sample.iter().map(|value| (value - mean).powi(2)).sum();
            let margin = critical_t(sample.len() - 1) * (squares / (count - 1.0) / count).sqrt();
            [mean - margin, mean + margin]
        });
        Self { mean, bounds }
    }
}

/// The 97.5% quantile. From 5 degrees of freedom on, its series in 1/degrees is good to 0.001.
fn critical_t(degrees: usize) -> f64 {
    const FIRST: [f64; 4] = [12.706, 4.303, 3.182, 2.776];
    const SERIES: [f64; 5] = [1.95996, 2.37227, 2.82250, 2.55585, 1.58953];
    let terms = SERIES.iter().rev();
    let series = terms.fold(0.0, |rest, term| term + rest / degrees as f64);
    FIRST.get(degrees - 1).copied().unwrap_or(series)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_match_the_tables() {
        for (degrees, wanted) in [
            (1, 12.706),
            (5, 2.571),
            (10, 2.228),
            (30, 2.042),
            (120, 1.980),
        ] {
            assert!((critical_t(degrees) - wanted).abs() < 0.001, "{degrees}");
        }
    }

    #[test]
    fn the_margin_is_t_times_the_standard_error() {
        let interval = Interval::of(&[1.0, 3.0]);
        assert_eq!(interval.bounds, Some([2.0 - 12.706, 2.0 + 12.706]));
        assert_eq!(Interval::of(&[1.0]).bounds, None);
    }
}
