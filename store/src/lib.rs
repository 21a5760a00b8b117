//! The certificate store, packs and remotes of treecert.
