//! Marking a class, through the real binaries and through the library.

mod adjustments;
mod class;
mod downloads;
mod fair_marks;
mod feedback;
mod kit;
mod library;
mod live;
mod refusals;
mod reruns;
mod rules;
mod secret;
mod support;
