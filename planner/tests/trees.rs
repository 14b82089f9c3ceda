//! Trees, loaded from TOML and ticked by hand.

use populace_core::{FactType, Facts, Problems, Random, Reader, Source};
use populace_planner::{CHANNELS, Cursor, Status, TaskEvent, Tree};
use toml::de::DeTable;

const FACTS: [(&str, FactType); 2] = [("a", FactType::Flag), ("b", FactType::Flag)];

/// One NPC, whose tasks are only names.
struct Npc {
    tree: Tree,
    names: Vec<String>,
    cursor: Cursor,
    running: Vec<(u32, Status)>,
}

impl Npc {
    fn load(root: &str) -> Result<Self, Problems> {
        let (source, mut problems, mut names) =
            (Source::new("tree", format!("root = {root}")), Problems::default(), vec![]);
        let file = DeTable::parse(source.text()).unwrap();
        let reader = &mut Reader { source: &source, problems: &mut problems };
        let tree = Tree::load(reader, &file.get_ref()["root"], &FACTS, &mut |_, name, _| {
            names.push(name.get_ref().clone());
            Some(names.len() as u32 - 1)
        });
        Ok(Self { tree: problems.or(tree)?.unwrap(), names, cursor: Cursor::default(), running: Vec::new() })
    }

    /// Ticks with these facts true, after the innermost task has reported `status`. Gives `+name` for each start and
    /// `name:Ending` for each end. It checks that tasks start and end as a stack does.
    fn tick(&mut self, flags: &str, status: Status) -> String {
        let mut facts = Facts::new(2, 1);
        facts.columns().iter_mut().zip(FACTS).for_each(|(column, (name, _))| column[0] = flags.contains(name).into());
        if let Some(task) = self.running.last_mut() {
            task.1 = status;
        }
        let statuses = std::array::from_fn::<_, CHANNELS, _>(|n| self.running.get(n).map_or(RUNNING, |task| task.1));
        let mut said = Vec::new();
        self.tree.tick(&mut self.cursor, &facts, 0, statuses, |event| match event {
            TaskEvent::Start { channel, task } => {
                assert_eq!(channel, self.running.len());
                self.running.push((task, RUNNING));
                said.push(format!("+{}", self.names[task as usize]));
            }
            TaskEvent::End { channel, ending } => {
                let (task, _) = self.running.pop().unwrap();
                assert_eq!(channel, self.running.len());
                said.push(format!("{}:{ending:?}", self.names[task as usize]));
            }
        });
        said.join(" ")
    }
}

const RUNNING: Status = Status::RUNNING;
const DONE: Status = Status::DONE;
const FAILED: Status = Status::FAILED;

fn check(root: &str, ticks: &[(&str, Status, &str)]) {
    let mut npc = Npc::load(root).unwrap();
    for (nth, &(flags, status, expected)) in ticks.iter().enumerate() {
        assert_eq!(npc.tick(flags, status), expected, "tick {nth}");
    }
}

#[test]
fn a_sequence_runs_in_turn_and_starts_again_when_it_ends_or_fails() {
    check(
        "{ sequence = [{ task = 'x' }, { task = 'y' }] }",
        &[
            ("", RUNNING, "+x"),
            ("", RUNNING, ""),
            ("", DONE, "x:Done +y"),
            ("", DONE, "y:Done +x"),
            ("", FAILED, "x:Failed +x"),
        ],
    );
}

#[test]
fn a_condition_keeps_watch_and_an_earlier_branch_interrupts() {
    check(
        "{ select = [{ if = 'a', task = 'flee' }, { if = 'b', task = 'fight' }, { task = 'idle' }] }",
        &[
            ("", RUNNING, "+idle"),
            ("b", RUNNING, "idle:Interrupted +fight"),
            ("ab", RUNNING, "fight:Interrupted +flee"),
            ("a", RUNNING, ""),
            ("", RUNNING, "flee:Interrupted +idle"),
        ],
    );
}

#[test]
fn a_branch_that_failed_does_not_interrupt_its_fallback_until_its_condition_comes_true_again() {
    check(
        "{ select = [{ if = 'a', task = 'try' }, { task = 'fallback' }] }",
        &[
            ("a", RUNNING, "+try"),
            ("a", FAILED, "try:Failed +fallback"),
            ("ab", RUNNING, ""),
            ("", RUNNING, ""),
            ("a", RUNNING, "fallback:Interrupted +try"),
        ],
    );
}

#[test]
fn a_task_is_held_while_its_then_runs_and_ends_after_it() {
    check(
        "{ if = 'a', task = 'hold', then.repeat = { task = 'shoot' } }",
        &[
            ("a", RUNNING, "+hold"),
            ("a", DONE, "+shoot"),
            ("a", DONE, "shoot:Done +shoot"),
            ("", RUNNING, "shoot:Interrupted hold:Interrupted"),
            ("", RUNNING, ""),
        ],
    );
}

fn any_node(random: &mut Random, depth: usize) -> String {
    let condition = ["", "", "if = 'a', ", "if = 'not b', ", "if = 'a or b', "][random.below(5)];
    let kind = if depth == 0 { 0 } else { random.below(5) };
    let mut child = || any_node(random, depth - 1);
    match kind {
        0 => format!("{{ {condition}task = 't' }}"),
        1 => format!("{{ {condition}task = 't', then = {} }}", child()),
        2 => format!("{{ {condition}repeat = {} }}", child()),
        3 => format!("{{ {condition}select = [{}, {}, {}] }}", child(), child(), child()),
        _ => format!("{{ {condition}sequence = [{}, {}] }}", child(), child()),
    }
}

#[test]
fn in_any_tree_each_task_that_starts_ends_once_and_none_outlives_the_roots_condition() {
    let (mut random, mut starts) = (Random::new(1, 0), 0);
    for _ in 0..300 {
        let mut npc = Npc::load(&format!("{{ if = 'a or b', repeat = {} }}", any_node(&mut random, 3))).unwrap();
        for _ in 0..100 {
            let flags = ["", "a", "a", "b", "ab", "ab"][random.below(6)];
            starts += npc.tick(flags, [RUNNING, DONE, DONE, FAILED][random.below(4)]).matches('+').count();
            assert!(!flags.is_empty() || npc.running.is_empty());
        }
    }
    assert!(starts > 10_000);
}

#[test]
fn every_fault_of_a_tree_is_reported_at_once() {
    let root = "{ select = [\n{ sequnce = [] },\n{ if = 'c', task = 't' },\n{ select = [] },\n{ task = 't', repeat = {} },\n3] }";
    let problems = Npc::load(root).err().unwrap();
    let lines: Vec<_> = problems.list().iter().map(|problem| problem.line()).collect();
    assert_eq!(lines, [2, 3, 4, 5, 6], "{problems}");
    assert!(problems.list()[0].cause().contains("did you mean `sequence`"));
}
