//! Strongly connected components, by Pearce's variant of Tarjan's algorithm: one word for each node,
//! and no predecessors.

/// Marks a node whose component has been given out. An unvisited node is marked 0.
pub(crate) const DONE: u32 = u32::MAX;

struct Frame {
    node: u32,
    next: u32,
    is_root: bool,
}

/// A depth-first search that pauses at each component. The marks are the caller's, so that a search of
/// one component can run while the search that found it is paused.
#[derive(Default)]
pub struct Components {
    frames: Vec<Frame>,
    waiting: Vec<u32>,
    count: u32,
}

impl Components {
    /// The number of each node's component. Edges never lead to a higher number.
    pub fn number<'a>(nodes: usize, successors: impl Fn(u32) -> &'a [u32]) -> Vec<u32> {
        let (mut search, mut component) = (Self::default(), Vec::new());
        let (mut marks, mut numbers, mut count) = (vec![0; nodes], vec![0; nodes], 0);
        for root in 0..nodes as u32 {
            search.start(root, &mut marks);
            while search.next(&mut marks, DONE, |node| (successors(node), |_| true), &mut component) {
                component.iter().for_each(|&node| numbers[node as usize] = count);
                count += 1;
            }
        }
        numbers
    }

    #[inline]
    pub(crate) fn start(&mut self, node: u32, marks: &mut [u32]) {
        if marks[node as usize] == 0 {
            self.count += 1;
            marks[node as usize] = self.count;
            self.frames.push(Frame { node, next: 0, is_root: true });
        }
    }

    /// Finds the next component below the start, given each node's targets and which of them to follow. Nodes from `done_from`
    /// on count as done, whatever their marks.
    #[inline]
    pub(crate) fn next<'a, F: Fn(usize) -> bool>(
        &mut self,
        marks: &mut [u32],
        done_from: u32,
        successors: impl Fn(u32) -> (&'a [u32], F),
        component: &mut Vec<u32>,
    ) -> bool {
        'frames: while let Some(frame) = self.frames.last_mut() {
            let node = frame.node as usize;
            let (targets, is_followed) = successors(frame.node);
            for &target in &targets[frame.next as usize..] {
                let is_done = target >= done_from || !is_followed(frame.next as usize);
                let mark = if is_done { DONE } else { marks[target as usize] };
                if mark == 0 {
                    self.start(target, marks);
                    continue 'frames;
                }
                if mark < marks[node] {
                    (marks[node], frame.is_root) = (mark, false);
                }
                frame.next += 1;
            }
            let is_root = frame.is_root;
            self.frames.pop();
            if !is_root {
                self.waiting.push(node as u32);
                continue;
            }
            let members =
                self.waiting.iter().rev().take_while(|&&other| marks[other as usize] >= marks[node]).count();
            component.clear();
            component.extend(self.waiting.drain(self.waiting.len() - members..));
            component.push(node as u32);
            if members > 1 << 16 {
                // Solving so large a component is when memory is scarcest.
                self.waiting.shrink_to_fit();
                self.frames.shrink_to_fit();
            }
            component.iter().for_each(|&member| marks[member as usize] = DONE);
            return true;
        }
        false
    }
}
