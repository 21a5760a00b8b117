//! The TIP reader.

use crate::error::{Reading, Span, Text};
use crate::sorts::Sort;
use crate::{ClaimId, FileId, Workspace};
use treecert_kernel::{Forest, Tree, Type};

#[derive(Debug, Default)]
pub(crate) struct Declarations;

pub(crate) fn read_file(_: &mut Workspace, _: FileId, _: &mut Text) -> Reading<()> {
    Span::default().fail("TIP files are not read yet")
}
pub(crate) fn read_expression(_: &mut Workspace, _: FileId, _: &mut Text) -> Reading<(Tree, Option<Sort>)> {
    Span::default().fail("TIP files are not read yet")
}
pub(crate) fn read_type(_: &mut Workspace, _: FileId, _: &mut Text) -> Reading<Type> {
    Span::default().fail("TIP files are not read yet")
}
pub(crate) fn read_claim(_: &mut Workspace, _: FileId, _: &mut Text) -> Reading<ClaimId> {
    Span::default().fail("TIP files are not read yet")
}
pub(crate) fn operator_for(_: &str) -> Option<&'static str> {
    None
}
pub(crate) fn quoted(name: &str) -> String {
    name.to_owned()
}
impl Workspace {
    pub(crate) fn integer_of(&self, _: &Forest, _: Tree, _: &Sort) -> Option<(bool, u128)> {
        None
    }
}
