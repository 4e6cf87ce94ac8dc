//! Gives each packed state a number. States are stored whole, and compared whole.

use playproof_base::{Budget, Exhausted, memory};

const MOST_STATES: usize = 1 << 31;
/// How far ahead of a lookup its memory is fetched.
const AHEAD: usize = 12;

#[inline(always)]
pub fn hash(state: &[u64]) -> u32 {
    let mix = |hash: u64, word: &u64| {
        let wide = u128::from(hash ^ word) * 0x9E37_79B9_7F4A_7C15;
        wide as u64 ^ (wide >> 64) as u64
    };
    (state.iter().fold(0x243F_6A88_85A3_08D3, mix).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 32) as u32
}

/// An open-addressing table. A slot holds a state's number plus one and, in the bits to spare, more of
/// its hash. That makes four bytes a slot, and lets a batch of lookups be prefetched.
pub struct Store {
    pub packed: Vec<u64>,
    words: usize,
    count: usize,
    slots: Vec<u32>,
}

impl Store {
    pub fn new(words: usize) -> Self {
        Self { packed: Vec::new(), words, count: 0, slots: vec![0; 256] }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.count
    }

    /// Empties the store, and gives what was in it.
    pub fn take(&mut self) -> Vec<u64> {
        self.slots.fill(0);
        self.count = 0;
        let room = Vec::with_capacity(self.packed.len());
        std::mem::replace(&mut self.packed, room)
    }

    /// Makes room for `extra` more states, keeping the slots at most `load` eighths full.
    #[inline]
    pub fn reserve(&mut self, extra: usize, load: usize, budget: &Budget) -> Result<(), Exhausted> {
        if (self.count + extra) * 8 > self.slots.len() * load {
            self.rebuild(self.count + extra, load, budget)?;
        }
        memory::grow(&mut self.packed, extra * self.words)
    }

    #[cold]
    fn rebuild(&mut self, states: usize, load: usize, budget: &Budget) -> Result<(), Exhausted> {
        if states > MOST_STATES {
            return Err(Exhausted::StateNumbers);
        }
        let slots = (states * 8 / load + 1).next_power_of_two();
        // The states themselves say all that the old slots did.
        self.slots = Vec::new();
        self.slots = memory::filled(slots, 0, budget)?;
        let (mask, mut hashes) = (self.mask(), Vec::new());
        for (batch, states) in self.packed.chunks(1024 * self.words).enumerate() {
            hashes.clear();
            hashes.extend(states.chunks_exact(self.words).map(hash));
            for (index, &hash) in hashes.iter().enumerate() {
                hashes
                    .get(index + 2 * AHEAD)
                    .inspect(|&later| memory::prefetch(&self.slots[(later & mask) as usize]));
                let mut at = hash & mask;
                while self.slots[at as usize] != 0 {
                    at = at.wrapping_add(1) & mask;
                }
                self.slots[at as usize] = hash & !mask | (batch * 1024 + index + 1) as u32;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn mask(&self) -> u32 {
        (self.slots.len() - 1) as u32
    }

    /// The number of a state, for which there must be room.
    #[inline(always)]
    pub fn insert(&mut self, state: &[u64], hash: u32) -> u32 {
        let mask = self.mask();
        let mut at = hash & mask;
        loop {
            let slot = self.slots[at as usize];
            if slot == 0 {
                state.iter().for_each(|&word| self.packed.push(word));
                self.count += 1;
                self.slots[at as usize] = hash & !mask | self.count as u32;
                return self.count as u32 - 1;
            }
            let number = (slot & mask) as usize - 1;
            if (slot ^ hash) & !mask == 0
                && state
                    .iter()
                    .enumerate()
                    .all(|(index, &word)| word == self.packed[number * state.len() + index])
            {
                return number as u32;
            }
            at = at.wrapping_add(1) & mask;
        }
    }

    /// Appends the number of each of some states.
    pub fn insert_all(
        &mut self,
        states: &[u64],
        numbers: &mut Vec<u32>,
        load: usize,
        budget: &Budget,
    ) -> Result<(), Exhausted> {
        // With a constant width, the loops over a state's words unroll.
        match self.words {
            1 => self.insert_each(
                states.as_chunks::<1>().0.iter().map(|state| &state[..]),
                numbers,
                load,
                budget,
            ),
            2 => self.insert_each(
                states.as_chunks::<2>().0.iter().map(|state| &state[..]),
                numbers,
                load,
                budget,
            ),
            words => self.insert_each(states.chunks_exact(words), numbers, load, budget),
        }
    }

    #[inline(always)]
    fn insert_each<'a>(
        &mut self,
        states: impl ExactSizeIterator<Item = &'a [u64]> + Clone,
        numbers: &mut Vec<u32>,
        load: usize,
        budget: &Budget,
    ) -> Result<(), Exhausted> {
        self.reserve(states.len(), load, budget)?;
        let (start, mask) = (numbers.len(), self.mask());
        // Each hash waits where its number will go.
        numbers.extend(states.clone().map(hash));
        let (numbers, is_large) = (&mut numbers[start..], self.slots.len() > 1 << 17);
        for (index, state) in states.enumerate() {
            if is_large && let Some(&[soon, .., later]) = numbers.get(index + AHEAD..=index + 2 * AHEAD) {
                memory::prefetch(&self.slots[(later & mask) as usize]);
                let slot = self.slots[(soon & mask) as usize];
                let likely = if (slot ^ soon) & !mask == 0 { (slot & mask).saturating_sub(1) } else { 0 };
                self.packed.get(likely as usize * state.len()).inspect(|&word| memory::prefetch(word));
            }
            numbers[index] = self.insert(state, numbers[index]);
        }
        Ok(())
    }
}
