use crate::Activation;
use crate::activation::map;

/// How many units' weights are stored side by side.
pub(crate) const BLOCK: usize = 8;

/// An operation on each unit alone. The lists have one entry per unit.
#[derive(Clone, Debug)]
pub enum Pointwise {
    Activate(Activation),
    Add(Vec<f32>),
    Multiply(Vec<f32>),
    Divide(Vec<f32>),
}

impl Pointwise {
    #[inline(always)]
    pub(crate) fn apply(&self, unit: usize, row: &mut [f32]) {
        match self {
            Pointwise::Activate(activation) => activation.apply(row),
            Pointwise::Add(terms) => map(row, |x| x + terms[unit]),
            Pointwise::Multiply(factors) => map(row, |x| x * factors[unit]),
            Pointwise::Divide(divisors) => map(row, |x| x / divisors[unit]),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Dense {
    pub(crate) inputs: usize,
    pub(crate) outputs: usize,
    /// For each block of units, for each input, the weights.
    pub(crate) weights: Vec<[f32; BLOCK]>,
    pub(crate) biases: Vec<[f32; BLOCK]>,
    pub(crate) then: Vec<Pointwise>,
}

impl Dense {
    /// A layer without biases, from its weight for each (input, output).
    pub fn new(inputs: usize, outputs: usize, weight: impl Fn(usize, usize) -> f32) -> Self {
        let blocks = outputs.div_ceil(BLOCK);
        let weights = (0..blocks * inputs).map(|row| {
            let (first, input) = (row / inputs * BLOCK, row % inputs);
            std::array::from_fn(|unit| if first + unit < outputs { weight(input, first + unit) } else { 0.0 })
        });
        Self {
            inputs,
            outputs,
            weights: weights.collect(),
            biases: vec![[0.0; BLOCK]; blocks],
            then: Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Network {
    inputs: usize,
    pub(crate) first: Vec<Pointwise>,
    pub(crate) layers: Vec<Dense>,
}

impl Network {
    /// The network that passes its inputs on.
    pub fn new(inputs: usize) -> Self {
        Self { inputs, first: Vec::new(), layers: Vec::new() }
    }

    pub fn inputs(&self) -> usize {
        self.inputs
    }

    pub fn outputs(&self) -> usize {
        self.layers.last().map_or(self.inputs, |layer| layer.outputs)
    }

    pub fn push_dense(&mut self, layer: Dense) {
        assert_eq!(layer.inputs, self.outputs(), "a layer takes what the one before gives");
        self.layers.push(layer);
    }

    pub fn push_pointwise(&mut self, step: Pointwise) {
        let Some(layer) = self.layers.last_mut() else { return self.first.push(step) };
        let biases = &mut layer.biases.as_flattened_mut()[..layer.outputs];
        match step {
            Pointwise::Add(terms) if layer.then.is_empty() && biases.iter().all(|&bias| bias == 0.0) => {
                biases.copy_from_slice(&terms);
            }
            _ => layer.then.push(step),
        }
    }
}
