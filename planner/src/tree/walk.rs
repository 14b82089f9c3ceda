//! Walking a tree without recursion, so that the stack of a tick does not grow with the depth of the tree.
//!
//! All that a node must remember while its child runs is in the cursor. So a walk only needs to know where it is.

use super::Forest;

/// Where a walk goes from a node.
pub(super) enum Next<T> {
    /// Down to this child.
    Child(usize),
    /// Up to its parent, with this answer.
    Answer(T),
}

/// What a walk does at each node.
pub(super) trait Walk {
    type Answer;

    /// The walk has come to node `number` from its parent.
    fn down(&mut self, number: usize) -> Next<Self::Answer>;

    /// The walk has come back to node `number`, with the `answer` of its `child`.
    fn up(&mut self, number: usize, child: usize, answer: Self::Answer) -> Next<Self::Answer>;

    /// Goes from `top` to `next`, and on from there until `top` has an answer. With `Next::Child(top)`, it first comes
    /// down to `top`.
    #[inline(always)]
    fn run(&mut self, forest: &Forest, top: usize, mut next: Next<Self::Answer>) -> Self::Answer {
        let mut number = top;
        loop {
            next = match next {
                Next::Child(child) => {
                    number = child;
                    self.down(number)
                }
                Next::Answer(answer) if number == top => return answer,
                Next::Answer(answer) => {
                    let child = number;
                    number = forest.nodes[child].parent as usize;
                    self.up(number, child, answer)
                }
            };
        }
    }
}
