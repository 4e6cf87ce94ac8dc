use std::ops::{Add, Div, Mul, Neg, Sub};

/// An interval that holds the true value. Every operation rounds outwards.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(16))]
pub struct Bounds {
    pub low: f64,
    pub high: f64,
}

impl Bounds {
    pub const ZERO: Bounds = Bounds::point(0.0);
    pub const ONE: Bounds = Bounds::point(1.0);
    pub const ANY: Bounds = Bounds { low: f64::NEG_INFINITY, high: f64::INFINITY };

    pub const fn point(value: f64) -> Self {
        Self { low: value, high: value }
    }

    #[inline]
    pub fn is_point(self) -> bool {
        self.low == self.high
    }

    #[inline]
    pub fn width(self) -> f64 {
        if self.is_point() { 0.0 } else { self.high - self.low }
    }

    #[inline]
    pub fn magnitude(self) -> f64 {
        larger(self.low.abs(), self.high.abs())
    }

    /// The width as a share of the magnitude.
    pub fn relative_width(self) -> f64 {
        match self.width() {
            0.0 => 0.0,
            f64::INFINITY => f64::INFINITY,
            width => width / self.magnitude(),
        }
    }

    pub fn middle(self) -> f64 {
        if self.is_point() { self.low } else { self.low / 2.0 + self.high / 2.0 }
    }

    /// The number with the fewest digits near the middle: as good an answer as any, and easier to read.
    pub fn plainest(self) -> f64 {
        if self.is_point() {
            return self.low;
        }
        if self.low < 0.0 && self.high > 0.0 {
            return 0.0;
        }
        let middle = self.middle();
        let near = |value: &f64| (value - middle).abs() <= self.width() * 0.4;
        (0..17).filter_map(|digits| format!("{middle:.digits$e}").parse().ok()).find(near).unwrap_or(middle)
    }

    #[inline]
    pub fn hull(self, other: Self) -> Self {
        Self { low: smaller(self.low, other.low), high: larger(self.high, other.high) }
    }

    /// What both say about one value.
    #[inline]
    pub fn meet(self, other: Self) -> Self {
        Self { low: larger(self.low, other.low), high: smaller(self.high, other.high) }
    }

    #[inline]
    pub fn max(self, other: Self) -> Self {
        Self { low: larger(self.low, other.low), high: larger(self.high, other.high) }
    }

    #[inline]
    pub fn min(self, other: Self) -> Self {
        Self { low: smaller(self.low, other.low), high: smaller(self.high, other.high) }
    }

    /// Bounds on a function that is monotone in each argument, computed to within `ulps`.
    pub fn corners(self, other: Self, ulps: u32, function: impl Fn(f64, f64) -> f64) -> Self {
        let values = [self.low, self.high].map(|a| [other.low, other.high].map(|b| function(a, b)));
        let values = values.as_flattened();
        if values.iter().any(|value| value.is_nan()) {
            return Self::ANY;
        }
        let hull = values.iter().fold(Self::point(values[0]), |hull, &value| hull.hull(Self::point(value)));
        if hull.is_point() && self.magnitude().max(other.magnitude()).is_infinite() {
            return hull;
        }
        (0..ulps).fold(hull, |bounds, _| bounds.widened())
    }

    #[inline]
    pub fn widened(self) -> Self {
        Self { low: self.low.next_down(), high: self.high.next_up() }
    }
}

// Plain comparisons compile to one instruction; `f64::max` also has to handle NaN.
#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// A sum with the error that rounding made in it, which is NaN if the sum is not finite.
#[inline(always)]
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let part = sum - a;
    (sum, (a - (sum - part)) + (b - part))
}

impl Add for Bounds {
    type Output = Self;

    /// An exact sum stays a point. Opposite infinities give NaN.
    #[inline]
    fn add(self, other: Self) -> Self {
        let (low, low_error) = two_sum(self.low, other.low);
        let (high, high_error) = two_sum(self.high, other.high);
        let mut sum = Self {
            low: if low_error < 0.0 { low.next_down() } else { low },
            high: if high_error > 0.0 { high.next_up() } else { high },
        };
        // An overflow is not a proof of infinity.
        if sum.low == f64::INFINITY && self.low.is_finite() && other.low.is_finite() {
            sum.low = f64::MAX;
        }
        if sum.high == f64::NEG_INFINITY && self.high.is_finite() && other.high.is_finite() {
            sum.high = f64::MIN;
        }
        sum
    }
}

impl Neg for Bounds {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        // Subtracting from zero never gives a negative zero.
        Self { low: 0.0 - self.high, high: 0.0 - self.low }
    }
}

impl Sub for Bounds {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Bounds {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        if self == Self::ZERO || other == Self::ZERO {
            return Self::ZERO;
        }
        self.corners(other, 1, |a, b| a * b)
    }
}

impl Div for Bounds {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        if other.low <= 0.0 && other.high >= 0.0 {
            return Self::ANY;
        }
        if self == Self::ZERO { self } else { self.corners(other, 1, |a, b| a / b) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_sum_stays_a_point_and_a_rounded_one_does_not() {
        assert_eq!(Bounds::point(0.5) + Bounds::point(2.0), Bounds::point(2.5));
        let sum = Bounds::ONE + Bounds::point(1e-30);
        assert_eq!((sum.low, sum.high), (1.0, 1f64.next_up()));
        assert_eq!((Bounds::point(f64::MAX) + Bounds::point(f64::MAX)).low, f64::MAX);
    }

    #[test]
    fn the_plainest_number_has_few_digits() {
        assert_eq!(Bounds { low: 0.7499999, high: 0.7500002 }.plainest(), 0.75);
        assert_eq!(Bounds { low: -1e-15, high: 3e-15 }.plainest(), 0.0);
        assert_eq!(Bounds::point(-12.0).plainest(), -12.0);
        assert_eq!(Bounds::point(12.0).plainest(), 12.0);
    }
}
