//! Reads the chain of layers that leads from an ONNX graph's input to its scores.

mod layer;
mod tensor;

use std::collections::HashMap;

use rten_onnx::onnx::{AttributeProto, DataType, GraphProto, ModelProto, NodeProto, ValueInfoProto};

use crate::Network;
use tensor::{Beside, Tensor};

type Result<T> = std::result::Result<T, String>;
/// Reads a file that the graph names for its weights.
type ReadBeside<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>>;

/// A network, and what its file does with the scores.
pub struct Shipped {
    /// Gives logits: a softmax at the end of the graph is left out.
    pub network: Network,
    pub draws_its_action: bool,
}

/// The scores are the tensor named `output`, else the one output that is `actions` wide, else what
/// feeds the graph's ArgMax or Multinomial. `features` is the width of an input that declares none.
pub fn read_onnx(
    bytes: &[u8],
    output: Option<&str>,
    (features, actions): (usize, usize),
    beside: ReadBeside,
) -> Result<Shipped> {
    let model =
        ModelProto::parse_buf(bytes).map_err(|error| format!("this is not an ONNX file ({error})"))?;
    let graph = Graph::new(model.graph.as_ref().ok_or("this is not an ONNX file: it has no graph")?, beside)?;
    let nodes_of = |ops: &'static [&str]| graph.proto.node.iter().filter(|&node| ops.contains(&op(node)));
    let draws_its_action = nodes_of(&["Multinomial"]).next().is_some();
    let shipped = |network| Shipped { network, draws_its_action };
    if let Some(name) = output {
        return graph.network_for(name, features).map(shipped);
    }
    let outputs = graph.proto.output.iter().map(name);
    let mut found: Vec<_> = outputs.map(|name| (name, graph.network_for(name, features))).collect();
    let fits = |found: &(&str, Result<Network>)| found.1.as_ref().is_ok_and(|net| net.outputs() == actions);
    if !found.iter().any(fits) {
        let picked = nodes_of(&["ArgMax", "Multinomial"]).filter_map(|node| node.input.first());
        found.splice(..0, picked.map(|name| (name.as_str(), graph.network_for(name, features))));
    }
    let fitting: Vec<_> = (0..found.len()).filter(|&index| fits(&found[index])).collect();
    if let [first, second, ..] = fitting[..] {
        let (first, second) = (found[first].0, found[second].0);
        return Err(format!("both `{first}` and `{second}` could be the scores: name one with `output`"));
    }
    let chosen = found.into_iter().nth(fitting.first().copied().unwrap_or(0));
    chosen.ok_or("the graph has no output")?.1.map(shipped)
}

struct Graph<'a> {
    proto: &'a GraphProto,
    constants: HashMap<&'a str, Tensor>,
    makers: HashMap<&'a str, &'a NodeProto>,
}

impl<'a> Graph<'a> {
    fn new(proto: &'a GraphProto, beside: ReadBeside) -> Result<Self> {
        let (mut constants, mut makers) = (HashMap::new(), HashMap::new());
        let beside = &mut Beside { read: beside, files: HashMap::new() };
        for tensor in &proto.initializer {
            constants.insert(tensor.name.as_deref().unwrap_or_default(), Tensor::read(tensor, beside)?);
        }
        for node in &proto.node {
            let Some(output) = node.output.first() else { continue };
            let operand = node.input.first().and_then(|name| constants.get(name.as_str()));
            let constant = match (op(node), operand, node.attribute.first()) {
                ("Constant", _, Some(AttributeProto { t: Some(tensor), .. })) => {
                    Tensor::read(tensor, beside)?
                }
                ("Constant", _, Some(AttributeProto { f: Some(value), .. })) => Tensor::list(vec![*value]),
                ("Constant", _, Some(list)) if !list.floats.is_empty() => Tensor::list(list.floats.clone()),
                ("Identity", Some(operand), _) => operand.clone(),
                ("Cast", Some(operand), _) if casts_to_float(node) => operand.clone(),
                ("Transpose", Some(operand), order) if order.is_none_or(|order| order.ints == [1, 0]) => {
                    operand.transposed()?
                }
                _ => {
                    makers.insert(output.as_str(), node);
                    continue;
                }
            };
            constants.insert(output, constant);
        }
        Ok(Self { proto, constants, makers })
    }

    /// The operand that carries the signal.
    fn signal(&self, node: &'a NodeProto) -> Result<&'a str> {
        let computed = |name: &&str| !name.is_empty() && !self.constants.contains_key(name);
        let operands: Vec<_> = node.input.iter().map(String::as_str).filter(computed).collect();
        let is_sigmoid_of = |gate: &str, signal: &str| {
            self.makers.get(gate).is_some_and(|maker| op(maker) == "Sigmoid" && maker.input == [signal])
        };
        match (op(node), &operands[..]) {
            (_, &[signal]) | ("Reshape", &[signal, _]) => Ok(signal),
            ("Mul", &[signal, gate]) if is_sigmoid_of(gate, signal) => Ok(signal),
            ("Mul", &[gate, signal]) if is_sigmoid_of(gate, signal) => Ok(signal),
            (op, _) => Err(format!("the graph is not a plain chain of dense layers: it branches at `{op}`")),
        }
    }

    fn network_for(&self, scores: &str, features: usize) -> Result<Network> {
        let (mut chain, mut signal, mut visited) = (Vec::new(), scores, 0);
        while let Some(&node) = self.makers.get(signal) {
            visited += 1;
            if visited > self.makers.len() {
                return Err("the graph has a cycle".into());
            }
            signal = self.signal(node)?;
            let is_tail = chain.is_empty() && ["Softmax", "LogSoftmax", "Identity"].contains(&op(node));
            let is_log_of_softmax = chain.is_empty()
                && op(node) == "Log"
                && self.makers.get(signal).is_some_and(|&maker| op(maker) == "Softmax");
            if is_tail && attribute(node, "axis").and_then(|axis| axis.i) == Some(0) && self.is_batched() {
                return Err("the softmax runs across the batch, not across the actions".into());
            }
            if !is_tail && !is_log_of_softmax {
                chain.push(node);
            }
        }
        let input = self.proto.input.iter().find(|&input| name(input) == signal);
        let input =
            input.ok_or_else(|| format!("the graph has no tensor `{signal}` that depends on its input"))?;
        let mut network = Network::new(width(input).unwrap_or(features).max(1));
        if let Some(ty) = element_type(input).filter(|&ty| !is_float(ty) && ty != DataType::FLOAT16) {
            // Integer arithmetic rounds, and narrow types wrap.
            let first = chain.iter().rev().find(|node| !layer::RESHAPES.contains(&op(node)));
            if ![DataType::INT32, DataType::INT64].contains(&ty)
                || first.is_some_and(|node| op(node) != "Cast")
            {
                return Err(
                    "the input must be floats, or 32- or 64-bit integers that are cast to floats at once"
                        .into(),
                );
            }
            network.push_pointwise(crate::Pointwise::Activate(crate::Activation::Truncate));
        }
        chain.iter().rev().try_for_each(|node| self.push_layer(node, &mut network))?;
        Ok(network)
    }

    fn is_batched(&self) -> bool {
        self.proto.input.first().is_some_and(|input| dims(input).len() > 1)
    }
}

fn op(node: &NodeProto) -> &str {
    node.op_type.as_deref().unwrap_or_default()
}

fn name(value: &ValueInfoProto) -> &str {
    value.name.as_deref().unwrap_or_default()
}

fn attribute<'a>(node: &'a NodeProto, name: &str) -> Option<&'a AttributeProto> {
    node.attribute.iter().find(|attribute| attribute.name.as_deref() == Some(name))
}

fn is_float(ty: DataType) -> bool {
    [DataType::FLOAT, DataType::DOUBLE].contains(&ty)
}

fn casts_to_float(node: &NodeProto) -> bool {
    attribute(node, "to").and_then(|to| to.i).is_some_and(|to| is_float(DataType(to as i32)))
}

fn element_type(value: &ValueInfoProto) -> Option<DataType> {
    value.r#type.as_ref()?.tensor_type.as_ref()?.elem_type
}

fn dims(value: &ValueInfoProto) -> Vec<Option<i64>> {
    let shape = value.r#type.as_ref().and_then(|ty| ty.tensor_type.as_ref()?.shape.as_ref());
    shape.iter().flat_map(|shape| &shape.dim).map(|dim| dim.dim_value.filter(|&size| size > 0)).collect()
}

/// The numbers in one sample.
fn width(input: &ValueInfoProto) -> Option<usize> {
    let dims = dims(input);
    let sample = if dims.len() > 1 { &dims[1..] } else { dims.get(..1)? };
    sample
        .iter()
        .try_fold(1usize, |count, &dim| count.checked_mul(dim? as usize))
        .filter(|&count| count < 1 << 24)
}
