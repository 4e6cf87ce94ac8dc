//! Networks of dense layers, evaluated in one canonical order on every CPU.
//!
//! Each unit starts from its bias and takes one fused multiply-add per input, in ascending order. SIMD
//! lanes hold different samples, so neither the batch nor the vector width can change a result.

mod activation;
mod kernel;
mod network;
mod onnx;

pub use activation::Activation;
pub use kernel::Scratch;
pub use network::{Dense, Network, Pointwise};
pub use onnx::{Shipped, read_onnx};
