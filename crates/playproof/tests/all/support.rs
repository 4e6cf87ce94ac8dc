use std::path::PathBuf;

use playproof::{Answer, Datum, Format, Input, Number, Options, Report};
use rten_onnx::onnx::{DataType, GraphProto, ModelProto, NodeProto, TensorProto, ValueInfoProto};
use tempfile::TempDir;

/// A model in a folder of its own.
pub struct Project {
    folder: TempDir,
    pub input: Input,
    pub options: Options,
}

impl Project {
    pub fn new(model: &str) -> Self {
        let options = Options { threads: Some(1), ..Options::default() };
        let mut project = Self { folder: TempDir::new().unwrap(), input: Input::default(), options };
        project.input.model = project.write("model.prism", model);
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    pub fn agents(mut self, manifest: &str) -> Self {
        self.input.agents = Some(self.write("agents.toml", manifest));
        self
    }

    pub fn run(&self, property: &str) -> Result<Report, String> {
        let input = Input { properties: vec![property.into()], ..self.input.clone() };
        playproof::check(&input, &self.options).map_err(|failure| failure.to_string())
    }

    #[track_caller]
    pub fn answer(&self, property: &str) -> Answer {
        match self.run(property) {
            Ok(mut report) => report.results.pop().unwrap().answer,
            Err(error) => panic!("{error}\n{}", self.text()),
        }
    }

    pub fn text(&self) -> String {
        std::fs::read_to_string(&self.input.model).unwrap()
    }

    #[track_caller]
    pub fn holds(&self, property: &str) -> bool {
        match self.answer(property) {
            Answer { value: Some(Datum::Bool(holds)), .. } => holds,
            other => panic!("{property}: {other:?}\n{}", self.text()),
        }
    }

    /// Asserts that the answer is sharp and that its bounds hold `expected`.
    #[track_caller]
    pub fn encloses(&self, property: &str, expected: &Number) {
        let answer = self.answer(property);
        let is_right = match &answer.value {
            Some(Datum::Real(Number::Between(bounds))) => {
                let is_inside = |end: f64, relation| {
                    Number::from(playproof::Bounds::point(end)).relates(relation, expected) == Some(true)
                };
                is_inside(bounds.low, playproof_base::Relation::Le)
                    && is_inside(bounds.high, playproof_base::Relation::Ge)
                    && bounds.width() <= 1.1e-6 * bounds.magnitude() + 1e-11
            }
            Some(Datum::Real(value)) => value == expected,
            Some(Datum::Int(value)) => Number::from(*value) == *expected,
            _ => false,
        };
        assert!(is_right, "{property}: expected {expected:?}, got {answer:?}\n{}", self.text());
    }

    /// The same, for a value such as `3/4`, `0.2` or `inf`.
    #[track_caller]
    pub fn gives(&self, property: &str, expected: &str) {
        let (above, below) = expected.split_once('/').unwrap_or((expected, "1"));
        let ratio = Number::parse_decimal(above)
            .map(|above| above.checked_div(&Number::parse_decimal(below).unwrap()).unwrap());
        self.encloses(property, &ratio.unwrap_or_else(|| Number::Float(expected.parse().unwrap())));
    }

    #[track_caller]
    pub fn refuses(&self, property: &str, mentions: &[&str]) {
        let error = self.run(property).map(|report| report.to_string()).expect_err(property);
        assert!(mentions.iter().all(|part| error.contains(part)), "{mentions:?} should be in\n{error}");
    }

    pub fn exported(&self, format: Format) -> Result<String, String> {
        playproof::export(&self.input, &self.options, format, Some(&self.path("built")))
            .map_err(|failure| failure.to_string())?;
        Ok(std::fs::read_to_string(self.path("built")).unwrap())
    }
}

/// An ONNX file. Each step is an operator and the rows of its constant operand, if it has one.
pub fn onnx(steps: &[(&str, Vec<Vec<f32>>)]) -> Vec<u8> {
    let named = |name: String| ValueInfoProto { name: Some(name), ..Default::default() };
    let mut graph = GraphProto {
        input: vec![named("t0".into())],
        output: vec![named(format!("t{}", steps.len()))],
        ..Default::default()
    };
    for (index, (op, rows)) in steps.iter().enumerate() {
        let mut input = vec![format!("t{index}")];
        if let Some(first) = rows.first() {
            input.push(format!("c{index}"));
            graph.initializer.push(TensorProto {
                name: Some(format!("c{index}")),
                dims: vec![rows.len() as i64, first.len() as i64],
                data_type: Some(DataType::FLOAT),
                float_data: rows.concat(),
                ..Default::default()
            });
        }
        graph.node.push(NodeProto {
            op_type: Some(op.to_string()),
            input,
            output: vec![format!("t{}", index + 1)],
            ..Default::default()
        });
    }
    ModelProto { graph: Some(graph), ..Default::default() }.write_buf().unwrap()
}

/// More cases for the random tests, as in `PLAYPROOF_SEEDS=20 cargo test`.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("PLAYPROOF_SEEDS").map_or(1, |times| times.parse().unwrap())
}
