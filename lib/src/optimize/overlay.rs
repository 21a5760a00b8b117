//! `NAME.opt.disp`: a disp file whose claims `old ~[T] new` name the replacements for `NAME.disp`.

use super::Rewrite;
use crate::{Checker, ClaimReport, Error};
use std::io::Write;
use std::path::{Path, PathBuf};
use treecert_lang::{FileId, Origin, Workspace};

const ENDING: &str = ".opt.disp";

/// A claim of an overlay that one program is the same as another.
#[derive(Clone, Debug)]
pub struct Replacement {
    /// The program that is replaced, as source.
    pub original: String,
    /// What takes its place.
    pub replacement: String,
    /// The type at which they are claimed to be the same.
    pub ty: String,
    /// What became of that claim.
    pub sameness: ClaimReport,
    /// The rewritten program in ternary text. Only a Proved replacement has one.
    pub tree: Option<String>,
}

fn is_overlay(file: &Path) -> bool {
    file.as_os_str().as_encoded_bytes().ends_with(ENDING.as_bytes())
}

/// Where the overlay of a disp file is, or would be.
pub fn overlay_of(file: &Path) -> Option<PathBuf> {
    (file.extension()? == "disp" && !is_overlay(file)).then(|| file.with_extension(&ENDING[1..]))
}

impl Checker {
    /// Checks the claims of the overlay that is the project's last file. It gives the replacements,
    /// and then the reports on its other claims, such as those about contexts.
    pub fn replacements(&mut self) -> Result<(Vec<Replacement>, Vec<ClaimReport>), Error> {
        let file = self.disp_file()?;
        let source = self.project.workspace.file(file).clone();
        if let Some(absent) = overlay_of(&source.path) {
            return Err(Error::Request(format!(
                "there is no {}; name a definition, a type and candidates",
                absent.display()
            )));
        }
        let (mut replacements, mut others) = (Vec::new(), Vec::new());
        for sameness in self.check_claims(&source.claims) {
            let claim = &self.project.workspace.statement(sameness.statement).claim;
            let is_closed = claim.variables == 0 && claim.premises.is_empty() && claim.conclusions.len() == 1;
            if !is_closed || sameness.origin != Origin::Claim || claim.conclusions[0].left == claim.conclusions[0].right
            {
                others.push(sameness);
                continue;
            }
            let (sides, tree, workspace) =
                (claim.conclusions[0], self.rewritten_tree(&sameness), &self.project.workspace);
            let printer = workspace.claim_printer(sameness.statement, workspace.forest());
            let [original, replacement] = [sides.left, sides.right].map(|side| printer.side(side, sides));
            replacements.push(Replacement { original, replacement, ty: printer.ty(sides.ty), sameness, tree });
        }
        Ok((replacements, others))
    }

    /// Adds the claims that license a rewrite to the end of the overlay, and starts that file if there
    /// is none. Nothing is written unless the overlay can then be read. Gives its path.
    pub fn write_overlay(&self, rewrite: &Rewrite) -> Result<PathBuf, Error> {
        let (file, workspace) = (self.disp_file()?, &self.project.workspace);
        let (path, old, mut new) = match overlay_of(&workspace.file(file).path) {
            Some(path) => (path, String::new(), imports(workspace, file)),
            None => {
                let path = workspace.file(file).path.clone();
                let old = std::fs::read_to_string(&path).map_err(|cause| Error::file(&path, cause))?;
                (path, old, String::new())
            }
        };
        let stated = || workspace.file(file).claims.iter().map(|&claim| workspace.statement(claim));
        if !old.is_empty() && stated().any(|other| other.claim == workspace.statement(rewrite.whole.statement).claim) {
            return Ok(path);
        }
        let stems = [rewrite.stem.clone()].into_iter().chain((2..).map(|number| format!("{}{number}", rewrite.stem)));
        let is_free = |stem: &String| {
            !stated().any(|other| rewrite.claims.iter().any(|new| other.name == format!("{stem}_{}", new.0)))
        };
        let stem = stems.into_iter().find(is_free).unwrap_or_default();
        new.push('\n');
        for (ending, claim) in &rewrite.claims {
            let using =
                if *ending == "whole" { format!(" using {stem}_replaced, {stem}_context") } else { String::new() };
            new += &format!("claim {stem}_{ending} := {claim}{using}\n");
        }
        Workspace::default().load_text(&path, &format!("{old}{new}"))?;
        let opened = std::fs::File::options().append(true).create(true).open(&path);
        opened.and_then(|mut file| file.write_all(new.as_bytes())).map_err(|cause| Error::file(&path, cause))?;
        Ok(path)
    }
}

/// The lines that open a file, and what it imports, for a file beside it.
fn imports(workspace: &Workspace, file: FileId) -> String {
    let folder = workspace.file(file).path.parent().unwrap_or(Path::new(""));
    let line = |&file: &FileId| {
        let file = workspace.file(file);
        let path = if file.built_in { &file.path } else { file.path.strip_prefix(folder).unwrap_or(&file.path) };
        format!("open use \"{}\"\n", path.display())
    };
    workspace.file(file).imports.iter().chain([&file]).map(line).collect()
}
