//! Weights that can be summed and sampled with a few of them left out.
//!
//! Subtracting from the total would lose the rest when one weight holds nearly all of it, as the
//! sparse prior intends. A tree of partial sums only ever adds.

/// Node `i` holds the sum of nodes `2i` and `2i + 1`; the weights are the second half.
#[derive(Clone)]
pub(super) struct SumTree {
    sums: Vec<f64>,
    set_aside: Vec<f64>,
}

impl SumTree {
    /// `count` zeros.
    pub fn new(count: usize) -> Self {
        Self { sums: vec![0.0; 2 * count.next_power_of_two()], set_aside: Vec::new() }
    }

    /// Replaces the weights at the given positions.
    pub fn assign(&mut self, weights: impl Iterator<Item = (u32, f64)>) {
        let first = self.sums.len() / 2;
        weights.for_each(|(position, weight)| self.sums[first + position as usize] = weight);
        for node in (1..first).rev() {
            self.sums[node] = self.sums[2 * node] + self.sums[2 * node + 1];
        }
    }

    pub fn weight(&self, position: u32) -> f64 {
        self.sums[self.sums.len() / 2 + position as usize]
    }

    pub fn total(&self) -> f64 {
        self.sums[1]
    }

    /// The position at which the running sum passes `share` of the total. Its weight is positive.
    pub fn find(&self, share: f64) -> u32 {
        let (mut node, mut rest) = (1, share * self.total());
        while node < self.sums.len() / 2 {
            let left = self.sums[2 * node];
            let right = (rest >= left) & (self.sums[2 * node + 1] > 0.0);
            rest -= left * f64::from(u8::from(right));
            node = 2 * node + usize::from(right);
        }
        (node - self.sums.len() / 2) as u32
    }

    /// Calls `read` with the weights at `positions` set to zero.
    pub fn without<T>(&mut self, positions: &[u32], read: impl FnOnce(&Self) -> T) -> T {
        for &position in positions {
            self.set_aside.push(self.weight(position));
            self.set(position, 0.0);
        }
        let result = read(self);
        for &position in positions.iter().rev() {
            let weight = self.set_aside.pop().expect("one weight was set aside for each position");
            self.set(position, weight);
        }
        result
    }

    fn set(&mut self, position: u32, weight: f64) {
        let mut node = self.sums.len() / 2 + position as usize;
        self.sums[node] = weight;
        while node > 1 {
            node /= 2;
            self.sums[node] = self.sums[2 * node] + self.sums[2 * node + 1];
        }
    }
}
