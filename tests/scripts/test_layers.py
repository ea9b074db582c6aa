"""Shows that the check of the layers finds what it is meant to find."""

import pytest
from layers import Crate, wrong_dependencies


def circles(**sources):
    files = {name.replace("_", "/") + ".rs": text for name, text in sources.items()}
    return [set(circle) for circle in Crate({"lib.rs": "", **files}).circles()]


def test_a_crate_may_use_only_what_is_below_it_and_allowed():
    assert wrong_dependencies("store", {"cake-plan", "cake-report"}, set()) == {"cake-report"}
    assert wrong_dependencies("service", {"cake-store"}, {"axum", "clap"}) == {"clap"}
    assert wrong_dependencies("coordinator", set(), {"cake-worker"}) == {"cake-worker"}
    assert wrong_dependencies("client", {"cake-plan"}, {"cake-store"}) == set()


@pytest.mark.parametrize(
    "back",
    [
        "use crate::a::A;",
        "use crate::{c::C, a::{self, A as Other}};",
        "use super::a::A;",
        "fn f() { crate::a::g() }",
        "use crate::A;",
    ],
)
def test_a_circle_is_found_however_it_is_spelt(back):
    found = circles(lib="pub use a::A;", a_mod="", a_x="use crate::b::B;", b=back, c="")
    assert found == [{"a", "b"}]


def test_a_circle_between_inner_folders_is_found():
    found = circles(a_mod="", a_x_mod="use super::y::Y;", a_y_mod="use crate::a::x::X;")
    assert found == [{"a/x", "a/y"}]


def test_comments_and_tests_make_no_circle():
    back = "/// See [`crate::a`].\nstruct B;\n#[cfg(test)]\nmod tests {\n use crate::a::A;\n}"
    assert circles(a="use crate::b::B;", b=back) == []
