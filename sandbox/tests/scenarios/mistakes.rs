//! What a mistake in a scenario file is answered with.

use populace::{Host, Settings};
use populace_sandbox::Run;

use crate::{stage_of, text_of};

#[test]
fn a_fault_in_a_scenario_names_its_line() {
    for (name, old, new, cause) in [
        ("guard-post", "at = [21, 15]", "at = [49, 3]", "in a wall"),
        (
            "guard-post",
            "type = \"guard\"",
            "type = \"gaurd\"",
            "did you mean `guard`",
        ),
        (
            "guard-post",
            "radius = 0.5",
            "radios = 0.5",
            "unknown field `radios`",
        ),
        (
            "guard-post",
            "doing = \"shoot\"",
            "doing = \"shout\"",
            "`shout`",
        ),
        (
            "guard-post",
            "if = \"target.visible\"",
            "if = \"visible\"",
            "unknown fact",
        ),
        (
            "cutscene",
            "do.teleport = [50, 6]",
            "do.telport = [50, 6]",
            "unknown variant `telport`",
        ),
        (
            "cutscene",
            "who = \"extra\"",
            "who = \"nobody\"",
            "no [[object]] has this name",
        ),
        (
            "village",
            "needs = [\"eat\"]",
            "needs = [\"dine\"]",
            "unknown need `dine`",
        ),
        ("village", "@.@.....@.....", "@.@.....@....", "13 cells"),
    ] {
        let text = text_of(name).replace(old, new);
        let line = text_of(name).lines().position(|line| line == old).unwrap() + 1;
        let error = stage_of(&text, 1)
            .and_then(|stage| Run::new(&stage, &Host::default(), Settings::default()).map(drop))
            .unwrap_err();
        let error = error.to_string();
        assert!(
            error.starts_with(&format!("scenario.toml:{line}:")) && error.contains(cause),
            "{error}"
        );
    }
}
