//! `treecert battery`

use crate::report::{Reporting, show_argument};
use crate::settings::{Format, Selection};
use crate::terminal::{count, json_line, plain, print};
use crate::{Exit, Settings};
use clap::{Args, Subcommand};
use serde_json::json;
use std::path::PathBuf;
use treecert::battery::{self, Kept};
use treecert::{Error, Options, Project, Report, packs};

/// The digits of an id that the text shows.
const SHORT_ID: usize = 12;

#[derive(Args)]
pub(crate) struct Battery {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List the witnesses with the claims that they refuted (the default)
    List {
        /// A source file whose names to print them in [default: the file of each one's claim]
        path: Option<PathBuf>,
    },
    /// Try the witnesses on the current source with no search, and report what is Refuted
    Run(Selection),
    /// Write the witnesses as a pack, which `import` reads
    Export {
        /// The file to write
        pack: PathBuf,
    },
    /// Take a witness out of the store, with the refutations that hold it
    Forget {
        /// Its id, or enough of the start of it
        id: String,
    },
}

impl Battery {
    pub(crate) fn run(self, settings: Settings) -> Result<Exit, Error> {
        let (options, is_json) = (&settings.options, settings.shared.format == Format::Json);
        let either = |row, text: String| if is_json { json_line(&row) } else { text + "\n" };
        print(&match self.action.unwrap_or(Action::List { path: None }) {
            Action::List { path } => {
                let kept = battery::list(Project::load(path.as_slice())?, options)?;
                match is_json {
                    true => kept.iter().map(json_line).collect(),
                    false => kept.iter().map(show).chain([count(kept.len(), "witness") + "\n"]).collect(),
                }
            }
            Action::Run(selection) => {
                let options = Options { pack: settings.config.pack.clone(), ..options.clone() };
                let claims = battery::run(selection.load(&settings)?, &options)?;
                if !claims.is_empty() || is_json {
                    return Reporting::default().print(&Report { claims, tests: Vec::new() }, &settings);
                }
                "the battery refutes no claim\n".into()
            }
            Action::Export { pack: path } => {
                let pack = battery::pack(options)?;
                packs::write(&path, &pack)?;
                let exported = pack.entries.len();
                either(json!({ "exported": exported }), format!("exported {}", count(exported, "witness")))
            }
            Action::Forget { id } => {
                let id = battery::forget(&id, options)?.to_string();
                either(json!({ "forgot": id }), format!("forgot {}", &id[..SHORT_ID]))
            }
        })?;
        Ok(Exit::Holds)
    }
}

fn show(kept: &Kept) -> String {
    let arguments: Vec<String> =
        kept.witness.iter().map(|value| format!("{} : {}", show_argument(value), value.name)).collect();
    let mut text = format!("{}  {}\n", &kept.id[..SHORT_ID], plain(arguments.join(", ")));
    for victim in &kept.refuted {
        let places = Vec::from_iter(victim.places.iter().map(|place| format!("{} in {}", place.name, place.file)));
        let named = if places.is_empty() { format!("claim {}", &victim.claim[..SHORT_ID]) } else { places.join(", ") };
        text += &format!("  refuted {}\n", plain(named));
    }
    text
}
