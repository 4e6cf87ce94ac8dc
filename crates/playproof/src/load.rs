//! From an [`Input`] to a model, its properties and its agents.

use std::path::Path;

use playproof_agents::{Host, Lineup};
use playproof_base::{Diagnostic, SourceId, Span};
use playproof_model::{Located, Model};
use playproof_prism::{Program, Text};

use crate::Input;
use crate::files::Files;

type Result<T> = std::result::Result<T, Diagnostic>;

pub(crate) fn load(input: &Input, files: &mut Files) -> Result<(Program, Lineup)> {
    let extension = input.model.extension().unwrap_or_default().to_ascii_lowercase();
    if !["prism", "pm", "nm"].iter().any(|known| extension == *known) {
        let message = format!("`{}` is not in a language that playproof reads", input.model.display());
        return Err(Diagnostic::new(message)
            .note("the extension picks the language: a PRISM model ends in .prism, .pm or .nm"));
    }
    let model = files.text(&input.model)?.1;
    let settings: Vec<_> =
        settings(&input.constants).map(|setting| files.sources.add("--const", setting)).collect();
    let mut properties = Vec::from_iter(
        input.property_file.as_deref().map(|path| files.text(path)).transpose()?.map(|file| file.1),
    );
    properties.extend(input.properties.iter().map(|property| files.sources.add("-p", property)));
    let text =
        |&source: &SourceId| Text { text: files.sources.text(source), span: files.sources.whole(source) };
    let [settings, texts] =
        [&settings, &properties].map(|sources| sources.iter().map(text).collect::<Vec<_>>());
    let mut program = Program::new(text(&model), &settings, &texts)?;
    if let Some(&empty) = properties.first().filter(|_| program.properties.is_empty()) {
        return Err(Diagnostic::at(files.sources.whole(empty), "there is no property here"));
    }
    let Some(path) = &input.agents else { return Ok((program, Lineup::default())) };
    let (manifest, source) = files.text(path)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let lineup = Lineup::load(&manifest, source, &mut Surroundings { program: &mut program, files, folder })?;
    Ok((program, lineup))
}

/// Splits at the commas that are outside parentheses.
pub(crate) fn settings(constants: &[String]) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |character: char| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    constants
        .iter()
        .flat_map(move |list| list.split(is_separator))
        .map(str::trim)
        .filter(|setting| !setting.is_empty())
}

struct Surroundings<'a> {
    program: &'a mut Program,
    files: &'a mut Files,
    folder: &'a Path,
}

impl Host for Surroundings<'_> {
    fn model(&self) -> &Model {
        &self.program.model
    }

    fn expression(&mut self, text: &str, mut span: Span) -> Result<Located> {
        let sources = &mut self.files.sources;
        // With escapes in it, the string's positions are not those of the file.
        if sources.excerpt(span) != text {
            let name = format!("a string in {}", sources.name(span.source));
            let source = sources.add(&name, text);
            span = sources.whole(source);
        }
        self.program.expression(Text { text, span })
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        self.files.bytes(&self.folder.join(path))
    }

    fn text(&mut self, path: &Path) -> Result<(String, SourceId)> {
        self.files.text(&self.folder.join(path))
    }
}
