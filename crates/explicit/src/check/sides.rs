//! Who plays for a high value, and who against it.

use playproof_base::{Diagnostic, Number, Span};
use playproof_model::{Coalition, Direction, Measure};
use playproof_solve::{Choice, Rewards};

use super::Checker;

type Result<T> = std::result::Result<T, Diagnostic>;

/// The direction of a query, and the seats that play in it.
pub type Sides<'a> = (Option<Direction>, &'a Coalition);

impl Checker<'_> {
    /// For each shape, whether its owner maximises.
    pub(crate) fn maximisers(&self, (direction, coalition): Sides, span: Span) -> Result<Vec<bool>> {
        let model = self.space.model;
        if model.players.is_empty() && !coalition.seats.is_empty() {
            self.lineup.turn.ok_or_else(|| {
                Diagnostic::at(span, "a coalition needs seats, but the model has no players").help(
                    "add `player` blocks to the model, or say whose move it is with `turn` in an agents file",
                )
            })?;
            for &seat in &coalition.seats {
                self.lineup.require_possible_turn(seat, model).map_err(|error| error.or_at(span))?;
            }
        }
        let is_inside =
            |seat: Option<i64>| seat.map_or(coalition.complement, |seat| coalition.contains(seat));
        Ok(self
            .space
            .catalogue
            .movers
            .iter()
            .map(|mover| is_inside(mover.seat) == (direction != Some(Direction::Min)))
            .collect())
    }

    /// Refuses a query without a direction, unless all choices of each state are alike.
    pub(crate) fn require_no_choice(
        &self,
        measure: Measure,
        rewards: Option<&Rewards>,
        span: Span,
    ) -> Result<()> {
        let Some((state, choice)) = self.real_choice(rewards) else { return Ok(()) };
        let (space, shape) = (self.space, self.space.graph.row(state).shape);
        let operator = match measure {
            Measure::Probability(_) => "P",
            Measure::SteadyState(_) => "S",
            _ => "R",
        };
        let (first, second, state) = (
            space.describe(shape, 0),
            space.describe(shape, choice),
            space.model.valuation(&space.values(state)),
        );
        Err(Diagnostic::at(
            span,
            format!("`{operator}=?` has no single value, because a choice is left open"),
        )
        .note(format!("`{first}` and `{second}` are both possible in the state {state}"))
        .help(format!("ask for `{operator}min=?` or `{operator}max=?`, or give every seat an agent")))
    }

    /// The first state with a choice that differs from its first one.
    pub(crate) fn real_choice(&self, rewards: Option<&Rewards>) -> Option<(u32, usize)> {
        let (graph, catalogue) = (&self.space.graph, &self.space.catalogue);
        let shapes = &catalogue.shapes;
        catalogue.all().find(|&shape| shapes.choices(shape).len() > 1)?;
        (0..graph.states() as u32).find_map(|state| {
            let (row, choices) = (graph.row(state), shapes.choices(graph.row(state).shape));
            let distribution = |choice: Choice| {
                let mut outcomes: Vec<(u32, Number)> =
                    row.targets[choice.targets()].iter().copied().zip(shapes.probabilities(choice)).collect();
                outcomes.sort_by_key(|outcome| outcome.0);
                outcomes
            };
            let differs = |&index: &usize| {
                rewards.is_some_and(|rewards| rewards.of(state, index) != rewards.of(state, 0))
                    || distribution(choices[index]) != distribution(choices[0])
            };
            (1..choices.len()).find(differs).map(|index| (state, index))
        })
    }
}
