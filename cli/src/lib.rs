//! The treecert command.
