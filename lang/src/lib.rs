//! The disp and TIP readers of treecert.
