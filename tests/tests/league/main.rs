//! Marking a class, through the real binaries and through the library.

mod class;
mod fair_marks;
mod feedback;
mod library;
mod live;
mod refusals;
mod reruns;
mod rules;
mod secret;
mod support;
