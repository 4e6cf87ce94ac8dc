//! Checks a manifest against its model, and loads the policies that it names.

use std::ops::Range;
use std::path::{Component, Path};

use std::sync::Arc;

use playproof_base::{Diagnostic, HashMap, SourceId, Span, counted, listed};
use playproof_model::{LabelId, Located, Model, Type};
use playproof_network::{Network, read_onnx};
use toml::{Spanned, Value};

use crate::manifest::{Choose, FORMAT, Section, Text};
use crate::{Agent, Lineup, NetworkPolicy, Policy, Result, Table, table};

/// What loading needs from outside. Paths are relative to the manifest.
pub trait Host {
    fn model(&self) -> &Model;
    fn expression(&mut self, text: &str, span: Span) -> Result<Located>;
    fn bytes(&self, path: &Path) -> Result<Vec<u8>>;
    fn text(&mut self, path: &Path) -> Result<(String, SourceId)>;
}

/// A network's file, its `output`, and the numbers of features and of actions.
type Request<'a> = (&'a str, Option<&'a str>, usize, usize);

struct Loader<'a> {
    host: &'a mut dyn Host,
    source: SourceId,
    top: &'a Section,
    lineup: Lineup,
    /// Lists of features, by where they are written.
    feature_lists: HashMap<Range<usize>, usize>,
    networks: HashMap<Request<'a>, (Arc<Network>, bool)>,
}

impl Lineup {
    pub fn load(text: &str, source: SourceId, host: &mut dyn Host) -> Result<Self> {
        let top: Section = toml::from_str(text).map_err(|error| {
            Diagnostic::at(Span::new(source, error.span().unwrap_or_default()), error.message())
        })?;
        let (feature_lists, networks) = (HashMap::new(), HashMap::new());
        let mut loader =
            Loader { host, source, top: &top, lineup: Lineup::default(), feature_lists, networks };
        loader.read_top()?;
        top.agents.iter().try_for_each(|entry| loader.read_agent(entry))?;
        Ok(loader.lineup)
    }
}

impl<'a> Loader<'a> {
    fn span<T>(&self, spanned: &Spanned<T>) -> Span {
        Span::new(self.source, spanned.span())
    }

    fn fail<T, U>(&self, at: &Spanned<T>, message: impl Into<String>) -> Result<U> {
        Err(Diagnostic::at(self.span(at), message))
    }

    fn expression(&mut self, text: &str, quoted: Range<usize>) -> Result<Located> {
        self.host.expression(text, Span::new(self.source, quoted.start + 1..quoted.end - 1))
    }

    fn read_top(&mut self) -> Result<()> {
        let top = self.top;
        if let Some(format) = top.format.as_ref().filter(|format| *format.get_ref() != FORMAT) {
            return self.fail(format, format!("this playproof reads format {FORMAT}"));
        }
        if let Some(misplaced) =
            top.policy.as_ref().map(Spanned::span).or(top.player.as_ref().map(Spanned::span))
        {
            return Err(Diagnostic::at(
                Span::new(self.source, misplaced),
                "this belongs under an `[[agents]]` line",
            ));
        }
        if top.turn.is_none() && top.agents.is_empty() {
            return Err(Diagnostic::at(
                Span::new(self.source, 0..0),
                "this file has neither `[[agents]]` nor a `turn`",
            ));
        }
        let Some(turn) = &top.turn else { return Ok(()) };
        let Value::String(text) = turn.get_ref() else {
            return self.fail(
                turn,
                "above `[[agents]]`, `turn` is an expression in quotes that says whose move it is",
            );
        };
        let located = self.expression(text, turn.span())?;
        if self.host.model().exprs.ty(located.expr) == Type::Real {
            return self.fail(turn, "the turn must be an integer or a boolean, but this is a real number");
        }
        self.lineup.turn = Some(located);
        Ok(())
    }

    fn read_agent(&mut self, entry: &'a Spanned<Section>) -> Result<()> {
        let (own, top) = (entry.get_ref(), self.top);
        if !own.agents.is_empty() || own.format.is_some() {
            return self.fail(entry, "`agents` and `format` belong at the top of the file");
        }
        let name = self.seat(entry)?;
        let Some(path) = &own.policy else { return self.fail(entry, "this agent has no `policy`") };
        let listed_actions = own.actions.as_ref().or(top.actions.as_ref());
        let actions = match listed_actions {
            Some(names) => names.get_ref().iter().map(|name| self.action(name)).collect::<Result<_>>()?,
            None => (0..self.host.model().labels.len() as u32).map(LabelId).collect(),
        };
        let file = Path::new(path.get_ref());
        let policy = match file.extension().map(|extension| extension.to_ascii_lowercase()) {
            None if path.get_ref() == "uniform" => Ok(Policy::Uniform),
            Some(extension) if extension == "onnx" => {
                self.network(own, path, listed_actions).map(Policy::Network)
            }
            Some(extension) if extension == "csv" => self.table(file),
            _ => Err(Diagnostic::new("a policy is an .onnx file, a .csv table or \"uniform\"")),
        };
        let (span, illegal) = (self.span(path), own.illegal.or(top.illegal));
        self.lineup.agents.push(Agent {
            name,
            span,
            policy: policy.map_err(|error| error.or_at(span))?,
            actions,
            illegal,
        });
        Ok(())
    }

    fn action(&self, name: &Text) -> Result<LabelId> {
        table::label(name.get_ref(), self.host.model()).map_err(|error| error.or_at(self.span(name)))
    }

    /// Gives the next agent its seats, and names it.
    fn seat(&mut self, entry: &Spanned<Section>) -> Result<String> {
        let (agent, model) = (self.lineup.agents.len(), self.host.model());
        let (seats, by_player) = match (&entry.get_ref().turn, &entry.get_ref().player) {
            (Some(turn), None) => (turn, false),
            (None, Some(player)) => (player, true),
            (None, None)
                if self.top.agents.len() == 1 && self.top.turn.is_none() && model.players.len() < 2 =>
            {
                self.lineup.everywhere = Some(agent);
                return Ok("the agent".into());
            }
            _ => return self.fail(entry, "say where this agent sits, with either `turn` or `player`"),
        };
        if !(if by_player { self.lineup.by_turn.is_empty() } else { self.lineup.by_player.is_empty() }) {
            return self.fail(seats, "seat all agents by `turn`, or all by `player`");
        }
        let values = seats.get_ref().as_array().map_or(std::slice::from_ref(seats.get_ref()), Vec::as_slice);
        let mut names = Vec::new();
        for value in values {
            let before = if by_player {
                let player = self.player(value).map_err(|error| error.or_at(self.span(seats)))?;
                names.push(model.players[player as usize].clone());
                self.lineup.by_player.insert(player, agent)
            } else {
                let turn = self.turn(value).map_err(|error| error.or_at(self.span(seats)))?;
                names.push(turn.to_string());
                self.lineup.by_turn.insert(turn, agent)
            };
            if before.is_some() {
                return self.fail(seats, "this seat has an agent already");
            }
        }
        if names.is_empty() {
            return self.fail(seats, "this list of seats is empty");
        }
        Ok(format!("the agent of {} {}", if by_player { "player" } else { "turn" }, names.join(", ")))
    }

    fn player(&self, value: &Value) -> Result<u32> {
        let players = &self.host.model().players;
        let name =
            value.as_str().ok_or_else(|| Diagnostic::new("a player is given by its name, in quotes"))?;
        let note = if players.is_empty() {
            "it has no `player` blocks: use `turn`".into()
        } else {
            format!("the players are {}", listed(players))
        };
        let unknown =
            || Diagnostic::new(format!("the model has no player `{name}`")).note(note).suggest(name, players);
        players.iter().position(|player| player == name).map(|index| index as u32).ok_or_else(unknown)
    }

    fn turn(&self, value: &Value) -> Result<i64> {
        self.lineup.turn.ok_or_else(|| {
            Diagnostic::new("the file does not say whose move it is")
                .help("add a line such as `turn = \"turn\"` at the top")
        })?;
        let value = value.as_integer().or(value.as_bool().map(i64::from));
        let value = value.ok_or_else(|| {
            Diagnostic::new("an agent's `turn` is an integer, a boolean or a list of those")
        })?;
        self.lineup.require_possible_turn(value, self.host.model())?;
        Ok(value)
    }

    fn table(&mut self, file: &Path) -> Result<Policy> {
        let (text, source) = self.host.text(file)?;
        Ok(Policy::Table(Arc::new(Table::read(&text, source, self.host.model())?)))
    }

    fn network(
        &mut self,
        own: &'a Section,
        path: &'a Text,
        actions: Option<&Spanned<Vec<Text>>>,
    ) -> Result<NetworkPolicy> {
        let top = self.top;
        let (Some(features), Some(actions)) = (own.features.as_ref().or(top.features.as_ref()), actions)
        else {
            return self
                .fail(path, "a network needs `features` for its inputs and `actions` for its outputs");
        };
        let (inputs, outputs) = (features.get_ref().len(), actions.get_ref().len());
        let output = own.output.as_deref().or(top.output.as_deref());
        let key = (path.get_ref().as_str(), output, inputs, outputs);
        if !self.networks.contains_key(&key) {
            let shipped = self.onnx(Path::new(key.0), output, (inputs, outputs))?;
            self.networks.insert(key, (Arc::new(shipped.network), shipped.draws_its_action));
        }
        let (network, draws) = self.networks[&key].clone();
        for (list, noun, has, kind) in [
            (features, "feature", network.inputs(), "input"),
            (actions, "action", network.outputs(), "output"),
        ] {
            if list.get_ref().len() != has {
                let (given, has) = (counted(list.get_ref().len(), noun), counted(has, kind));
                return self.fail(list, format!("this lists {given}, but `{}` has {has}", key.0));
            }
        }
        let samples = own.choose.or(top.choose).map_or(draws, |choose| choose == Choose::Sample);
        let temperature = own.temperature.as_ref().or(top.temperature.as_ref());
        let temperature = match temperature {
            Some(given) if !(given.get_ref().is_finite() && *given.get_ref() > 0.0) => {
                return self.fail(given, "a temperature is a positive number");
            }
            // An entry may opt out of the sampling that the top sets up.
            Some(given) if !samples && (own.temperature.is_some() || own.choose.is_none()) => {
                return self.fail(given, "a temperature needs `choose = \"sample\"`");
            }
            _ => samples.then(|| temperature.map_or(1.0, |given| *given.get_ref())),
        };
        Ok(NetworkPolicy { network, features: self.features(features)?, temperature })
    }

    fn onnx(
        &self,
        file: &Path,
        output: Option<&str>,
        widths: (usize, usize),
    ) -> Result<playproof_network::Shipped> {
        let beside = |name: &str| {
            if !Path::new(name)
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
            {
                return Err(format!("its weights are in `{name}`, which is outside its folder"));
            }
            self.host.bytes(&file.with_file_name(name)).map_err(|error| error.message().to_owned())
        };
        read_onnx(&self.host.bytes(file)?, output, widths, &beside)
            .map_err(|reason| Diagnostic::new(format!("cannot use `{}`: {reason}", file.display())))
    }

    fn features(&mut self, list: &Spanned<Vec<Text>>) -> Result<usize> {
        if !self.feature_lists.contains_key(&list.span()) {
            let features = list.get_ref().iter().map(|text| self.expression(text.get_ref(), text.span()));
            let features = features.collect::<Result<_>>()?;
            self.feature_lists.insert(list.span(), self.lineup.feature_lists.len());
            self.lineup.feature_lists.push(features);
        }
        Ok(self.feature_lists[&list.span()])
    }
}
