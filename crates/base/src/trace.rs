use std::fmt;

/// The value of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool(bool),
    Int(i64),
}

/// A state by name: each variable with its value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Valuation(pub Vec<(std::sync::Arc<str>, Scalar)>);

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// The move that led here. The first step has none, nor has an unlabelled command.
    pub action: Option<String>,
    pub state: Valuation,
}

/// A play from an initial state. With `loop_from`, the last step repeats that earlier one, forever.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    pub steps: Vec<Step>,
    pub loop_from: Option<usize>,
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Scalar::Bool(value) => value.fmt(f),
            Scalar::Int(value) => value.fmt(f),
        }
    }
}

impl fmt::Display for Valuation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts: Vec<_> = self.0.iter().map(|(name, value)| format!("{name}={value}")).collect();
        f.write_str(&parts.join(", "))
    }
}

/// The first state whole, then only what each move changes.
impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let width = self.steps.iter().filter_map(|step| step.action.as_ref()).map(|a| a.len() + 2).max();
        let width = width.unwrap_or(0).max("start".len());
        for (index, step) in self.steps.iter().enumerate() {
            if index == 0 {
                write!(f, "{index:>3}  {:width$}  {}", "start", step.state)?;
                continue;
            }
            let before = &self.steps[index - 1].state.0;
            let changed = step.state.0.iter().zip(before).filter(|(now, then)| now != then);
            let changes = Valuation(changed.map(|(now, _)| now.clone()).collect());
            let changes = if changes.0.is_empty() { "(no change)".into() } else { changes.to_string() };
            let action = format!("[{}]", step.action.as_deref().unwrap_or(""));
            write!(f, "\n{index:>3}  {action:width$}  {changes}")?;
        }
        match self.loop_from {
            Some(index) => write!(f, "\n     this is the state of step {index}: the play loops forever"),
            None => Ok(()),
        }
    }
}
