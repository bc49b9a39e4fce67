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
            let margin = quantile(count) * (squares / (count - 1.0) / count).sqrt();
            [mean - margin, mean + margin]
        });
        Self { mean, bounds }
    }

    /// How many values it would take to exclude 0, if they had the mean and spread of the `count`
    /// that gave this interval. The margin falls with the square root of their number.
    pub(crate) fn size_to_exclude_zero(self, count: usize) -> Option<f64> {
        let [_, high] = self.bounds?;
        let deviation = (high - self.mean) / quantile(count as f64) * (count as f64).sqrt();
        let size = |t: f64| {
            (t * deviation / self.mean)
                .powi(2)
                .ceil()
                .max(count as f64 + 1.0)
        };
        // The quantile depends a little on the size, and starts as that of the normal distribution.
        Some(size(quantile(size(1.96).min(1e6))))
    }
}

/// Student's t for a sample of this size. It has three decimals, so that a printed table of t gives
/// the same interval.
fn quantile(count: f64) -> f64 {
    (StudentsT::ppf(0.975, count - 1.0) * 1000.0).round() / 1000.0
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

    #[test]
    fn the_size_to_exclude_zero_is_near_the_first_that_does() {
        let sample = |count| Vec::from_iter([1.2, -0.8].into_iter().cycle().take(count));
        let excludes_zero = |&count: &usize| Interval::of(&sample(count)).bounds.unwrap()[0] > 0.0;
        let first = (20..).step_by(2).find(excludes_zero).unwrap();
        let estimate = Interval::of(&sample(20)).size_to_exclude_zero(20).unwrap();
        assert!(
            (estimate / first as f64 - 1.0).abs() < 0.1,
            "{estimate} for {first}"
        );
    }
}
