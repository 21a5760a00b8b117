//! Check claims about disp programs, and replay their certificates.
