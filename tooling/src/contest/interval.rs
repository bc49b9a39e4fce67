//! Confidence intervals.

use distrs::StudentsT;

/// The mean of a sample, and where the true mean lies with 95% confidence, by Student's t.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    pub(crate) mean: f64,
    /// `None` for a sample of one value, which has no variance.
    pub(crate) bounds: Option<[f64; 2]>,
}

impl Interval {
    pub(crate) fn of(sample: &[f64]) -> Self {
        let count = sample.len() as f64;
        let mean = sample.iter().sum::<f64>() / count;
        let bounds = (sample.len() > 1).then(|| {
            let squares: f64 = sample.iter().map(|value| (value - mean).powi(2)).sum();
            // To three decimals, so that a printed table of t gives the same interval.
            let quantile = (StudentsT::ppf(0.975, count - 1.0) * 1000.0).round() / 1000.0;
            let margin = quantile * (squares / (count - 1.0) / count).sqrt();
            [mean - margin, mean + margin]
        });
        Self { mean, bounds }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_margin_is_t_times_the_standard_error() {
        // Each sample has a mean of 2 and a standard error of 1.
        for (sample, quantile) in [
            (&[1.0, 3.0][..], 12.706),
            (&[1.0, 1.0, 1.0, 1.0, 6.0], 2.776),
        ] {
            let [low, high] = Interval::of(sample).bounds.unwrap();
            assert!((2.0 - low - quantile).abs() < 0.001 && (high - 2.0 - quantile).abs() < 0.001);
        }
        assert_eq!(Interval::of(&[1.0]).bounds, None);
    }
}
