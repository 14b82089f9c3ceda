//! Trees, loaded from TOML and ticked by hand.

use populace_core::lanes::Simd;
use populace_core::{
    Cause, FactId, FactType, Name, Names, Problems, Random, Reader, Reason, SECOND, Source,
    Spanned, Value,
};
use populace_planner::tree::{
    Brain, Call, Forest, Order, Region, Report, Status, Subtrees, TaskKeys, TreeId, Truths,
    Vocabulary,
};

/// Tasks that are only names, and what they were told.
struct Tasks {
    words: Names,
    names: Vec<String>,
    /// By channel, with how many had started before.
    running: [Option<(u32, Status, usize)>; 8],
    started: usize,
    said: Vec<String>,
    random: Random,
}

impl Vocabulary for Tasks {
    fn names(&mut self) -> &mut Names {
        &mut self.words
    }

    fn tasks(&self) -> u32 {
        self.names.len() as u32
    }

    fn task(
        &mut self,
        _: &mut Reader<'_>,
        name: &Spanned<String>,
        _: TaskKeys<'_, '_>,
        _: Region,
    ) -> Option<u32> {
        self.names.push(name.get_ref().clone());
        Some(self.tasks() - 1)
    }

    fn options(&mut self, _: &mut Reader<'_>, _: &Value<'_>) -> Option<u32> {
        unreachable!()
    }

    fn goals(&mut self, _: &mut Reader<'_>, _: &Value<'_>) -> Option<u32> {
        unreachable!()
    }
}

impl Brain for Tasks {
    fn start(&mut self, task: u32) -> Option<usize> {
        let channel = self.running.iter().position(Option::is_none).unwrap();
        self.running[channel] = Some((task, RUNNING, self.started));
        self.started += 1;
        self.said.push(format!("+{}", self.names[task as usize]));
        Some(channel)
    }

    fn status(&self, channel: usize) -> Status {
        self.running[channel].unwrap().1
    }

    fn end(&mut self, channel: usize, status: Status, _: Cause) {
        let (task, ..) = self.running[channel].take().expect("a task ends once");
        let ending = [(RUNNING, "Interrupted"), (DONE, "Done"), (FAILED, "Failed")]
            .iter()
            .find(|other| other.0 == status)
            .unwrap()
            .1;
        self.said
            .push(format!("{}:{ending}", self.names[task as usize]));
    }

    fn enter_state(&mut self, _: Name) {}

    fn lot(&mut self) -> f32 {
        self.random.between(0.0, 1.0)
    }

    fn is_ready(&mut self, _: Call) -> bool {
        unreachable!()
    }

    fn direct(&mut self, _: Call, _: Report) -> Order {
        unreachable!()
    }

    fn leave(&mut self, _: Call, _: Cause) {}

    fn value(&self, _: FactId) -> f32 {
        unreachable!()
    }
}

/// One NPC, which ticks once a second.
struct Npc {
    forest: Forest,
    tree: TreeId,
    cursor: Vec<u64>,
    tasks: Tasks,
    now: u64,
    /// Whether it is ticked only when it has to be.
    skips: bool,
}

impl Npc {
    fn load(root: &str) -> Result<Self, Problems> {
        let source = Source::new("tree", format!("root = {root}"));
        let mut problems = Problems::default();
        let mut forest = Forest::default();
        let (words, names, running, started, said) = Default::default();
        let mut tasks = Tasks {
            words,
            names,
            running,
            started,
            said,
            random: Random::new(1, 1),
        };
        let facts = [
            ("a", FactType::Flag),
            ("b", FactType::Flag),
            ("n", FactType::Number),
        ]
        .map(|(name, kind)| (name.into(), kind));
        let reader = &mut Reader {
            source: &source,
            problems: &mut problems,
        };
        let file = reader.parse().unwrap();
        let tree = forest.add(
            reader,
            Region::Type,
            file.get_ref().get("root").unwrap(),
            &facts,
            &Subtrees::default(),
            &mut tasks,
        );
        let tree = problems.or(tree)?.unwrap();
        forest.finish();
        Ok(Self {
            cursor: vec![0; forest.cursor_length()],
            forest,
            tree,
            tasks,
            now: 0,
            skips: true,
        })
    }

    /// Ticks with these flags true, and `n` as the number of `!`, after the newest task has reported `status`. Gives `+name`
    /// for each start and `name:Ending` for each end.
    fn tick(&mut self, flags: &str, status: Status) -> String {
        let mut truths = Truths::new(&self.forest, 40);
        let values = [
            flags.contains('a').into(),
            flags.contains('b').into(),
            flags.matches('!').count() as f32,
        ];
        truths
            .facts
            .columns()
            .iter_mut()
            .zip(self.forest.facts())
            .for_each(|(column, fact)| column[37] = values[fact.0]);
        truths.update(
            Simd::available()
                .cycle()
                .nth((self.now / SECOND % 6) as usize)
                .unwrap(),
            &self.forest,
            38,
        );
        if let Some(task) = self
            .tasks
            .running
            .iter_mut()
            .flatten()
            .max_by_key(|task| task.2)
            .filter(|task| task.1 == RUNNING)
        {
            task.1 = status;
        }
        self.now += SECOND;
        if !self.skips || status != RUNNING || truths.stir(&self.forest, &self.cursor, 37) {
            self.forest.tick(
                self.tree,
                &mut self.cursor,
                &truths,
                37,
                self.now,
                &mut self.tasks,
            );
        }
        std::mem::take(&mut self.tasks.said).join(" ")
    }

    fn is_idle(&self) -> bool {
        self.tasks.running.iter().all(Option::is_none)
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

#[test]
fn a_parallel_ends_with_all_of_its_children_or_any_or_the_first() {
    let tree = |until| {
        format!(
            "{{ sequence = [{{ parallel = [{{ task = 'x' }}, {{ task = 'y' }}], until = '{until}' }}, {{ task = 'z' }}] }}"
        )
    };
    check(
        &tree("all"),
        &[
            ("", RUNNING, "+x +y"),
            ("", DONE, "y:Done"),
            ("", DONE, "x:Done +z"),
        ],
    );
    check(
        &tree("all"),
        &[
            ("", RUNNING, "+x +y"),
            ("", FAILED, "y:Failed x:Interrupted +x +y"),
        ],
    );
    check(
        &tree("any"),
        &[
            ("", RUNNING, "+x +y"),
            ("", DONE, "y:Done x:Interrupted +z"),
        ],
    );
    check(
        &tree("first"),
        &[
            ("", RUNNING, "+x +y"),
            ("", FAILED, "y:Failed"),
            ("", DONE, "x:Done +z"),
        ],
    );
}

#[test]
fn a_random_node_draws_by_weight_among_those_that_can_start() {
    let mut npc = Npc::load("{ random = [{ task = 'x', weight = 3 }, { task = 'y' }, { if = 'a', task = 'z', weight = 99 }, { task = 'w', weight = 0 }] }").unwrap();
    let said: String = (0..4000).map(|_| npc.tick("", DONE)).collect();
    assert!((2900..3100).contains(&said.matches("+x").count()) && !said.contains(['z', 'w']));
}

#[test]
fn a_branch_waits_out_its_cooldown_and_then_interrupts() {
    let ticks = [
        ("", RUNNING, "+x"),
        ("", DONE, "x:Done +y"),
        ("", RUNNING, ""),
        ("", RUNNING, "y:Interrupted +x"),
    ];
    check(
        "{ select = [{ task = 'x', cooldown = '2 s' }, { task = 'y' }] }",
        &ticks,
    );
}

#[test]
fn each_try_has_its_own_timeout_and_a_repeat_its_count() {
    let ticks = [
        ("", RUNNING, "+x"),
        ("", RUNNING, ""),
        ("", RUNNING, "x:Interrupted +x"),
        ("", FAILED, "x:Failed +y"),
    ];
    check(
        "{ select = [{ task = 'x', timeout = '2 s', retry = 1 }, { task = 'y' }] }",
        &ticks,
    );
    check(
        "{ sequence = [{ repeat.task = 'x', times = 2 }, { task = 'y' }] }",
        &[
            ("", RUNNING, "+x"),
            ("", DONE, "x:Done +x"),
            ("", DONE, "x:Done +y"),
        ],
    );
}

#[test]
fn states_loop_by_their_transitions() {
    let calm = "{ task = 'idle', go = [{ to = 'fight', if = 'a' }] }";
    let fight = "{ task = 'shoot', go = [{ to = 'calm', on = 'done', if = 'not a' }, { to = 'fight', on = 'done' }] }";
    let ticks = [
        ("", RUNNING, "+idle"),
        ("a", RUNNING, "idle:Interrupted +shoot"),
        ("", RUNNING, ""),
        ("a", DONE, "shoot:Done +shoot"),
        ("", DONE, "shoot:Done +idle"),
    ];
    check(
        &format!("{{ start = 'calm', states = {{ calm = {calm}, fight = {fight} }} }}"),
        &ticks,
    );
}

#[test]
fn conditions_hold_across_any_number_of_words_of_tests() {
    let children: Vec<_> = (0..150)
        .map(|n| {
            format!(
                "{{ if = 'n == {n} and a or n == {} and b', task = 't{n}' }}",
                149 - n
            )
        })
        .collect();
    let mut npc = Npc::load(&format!("{{ select = [{}] }}", children.join(", "))).unwrap();
    for (n, flag, task) in [
        (140, "a", 140),
        (3, "b", 146),
        (100, "ab", 49),
        (31, "a", 31),
        (32, "a", 32),
    ] {
        assert!(
            npc.tick(&format!("{flag}{}", "!".repeat(n)), RUNNING)
                .ends_with(&format!("+t{task}"))
        );
    }
}

fn any_node(random: &mut Random, depth: usize, extra: &str) -> String {
    let condition = [
        "",
        "",
        "if = 'a', ",
        "if = 'not b', ",
        "if = 'a or n > 1', ",
    ][random.below(5)];
    let decoration = ["cooldown = '3 s', ", "timeout = '4 s', ", "retry = 2, "]
        .get(random.below(12))
        .unwrap_or(&"");
    let kind = if depth == 0 { 0 } else { random.below(8) };
    let until = ["all", "any", "first"][random.below(3)];
    let mut child = |extra| any_node(random, depth - 1, extra);
    let body = match kind {
        0 => "task = 't'".into(),
        1 => format!("task = 't', then = {}", child("")),
        2 => format!("repeat = {}", child("")),
        3 => format!("select = [{}, {}, {}]", child(""), child(""), child("")),
        4 => format!(
            "parallel = [{}, {}], until = '{until}'",
            child(""),
            child("")
        ),
        5 => format!("random = [{}, {}]", child(""), child("")),
        6 => format!(
            "start = 'x', states = {{ x = {}, y = {} }}",
            child("go = [{ to = 'y', if = 'b' }], "),
            child("go = [{ to = 'x', on = 'failed' }], ")
        ),
        _ => format!("sequence = [{}, {}]", child(""), child("")),
    };
    format!("{{ {extra}{condition}{decoration}{body} }}")
}

#[test]
fn in_any_tree_each_task_ends_once_and_skipping_quiet_ticks_changes_nothing() {
    let mut random = Random::new(1, 0);
    let mut starts = 0;
    for _ in 0..1000 {
        let root = format!(
            "{{ if = 'a or b', repeat = {} }}",
            any_node(&mut random, 3, "")
        );
        let mut npc = Npc::load(&root).unwrap();
        let mut eager = Npc {
            skips: false,
            ..Npc::load(&root).unwrap()
        };
        let mut flags = "";
        for _ in 0..100 {
            flags = ["", "a", "a!!", "b", "b!!", "ab", "ab!!"]
                .get(random.below(12))
                .unwrap_or(&flags);
            let status = [RUNNING, RUNNING, RUNNING, DONE, DONE, FAILED][random.below(6)];
            let said = npc.tick(flags, status);
            assert_eq!(said, eager.tick(flags, status), "{root}");
            assert!(!flags.is_empty() || npc.is_idle());
            starts += said.matches('+').count();
        }
        npc.forest.stop(
            npc.tree,
            &mut npc.cursor,
            npc.now,
            &mut npc.tasks,
            Reason::Died.into(),
        );
        assert!(npc.is_idle(), "{root}");
    }
    assert!(starts > 20_000);
}

#[test]
fn every_fault_of_a_tree_is_reported_at_once() {
    let root = "{ select = [\n{ sequnce = [] },\n{ if = 'c', task = 't' },\n{ select = [] },\n{ task = 't', repeat = {} },\n3] }";
    let problems = Npc::load(root).err().unwrap();
    let lines: Vec<_> = problems
        .list()
        .iter()
        .map(|problem| problem.line())
        .collect();
    assert_eq!(lines, [2, 3, 4, 5, 6], "{problems}");
    assert!(
        problems.list()[0]
            .cause()
            .contains("did you mean `sequence`")
    );
}
