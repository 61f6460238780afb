//! The orders that wait to be sent. A fact is acknowledged only once the journal has it, so that the plugin can
//! give it to the next bridge if this one dies first.

use crate::claude::wire::{Answer, Order};

#[derive(Default)]
pub struct Outbox {
    /// Each with whether it must wait for the journal.
    waiting: Vec<(Order, bool)>,
    /// The acknowledgements of facts that could not be saved.
    held: Vec<Order>,
}

impl Outbox {
    pub fn add(&mut self, order: Order) {
        self.waiting.push((order, false));
    }

    pub fn acknowledge(&mut self, seq: u64) {
        self.waiting.push((Order::Ack { seq, answer: Answer::default() }, true));
    }

    pub fn take_lines(&mut self, is_saved: bool) -> String {
        let mut orders = if is_saved { std::mem::take(&mut self.held) } else { Vec::new() };
        for (order, needs_journal) in self.waiting.drain(..) {
            match order {
                Order::Ack { seq, .. } if needs_journal && !is_saved => {
                    self.held.push(order);
                    orders.push(Order::Unsaved { seq });
                }
                _ => orders.push(order),
            }
        }
        orders.iter().map(|order| format!("{}\n", serde_json::json!(order))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fact_is_acknowledged_once_it_is_saved_and_a_question_at_once() {
        let mut outbox = Outbox::default();
        outbox.acknowledge(1);
        outbox.add(Order::Ack { seq: 2, answer: Answer::default() });
        let sent =
            |lines: String| lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Order>>();
        let ack = |seq| Order::Ack { seq, answer: Answer::default() };

        assert_eq!(sent(outbox.take_lines(false)), [Order::Unsaved { seq: 1 }, ack(2)]);
        assert_eq!(sent(outbox.take_lines(false)), []);
        assert_eq!(sent(outbox.take_lines(true)), [ack(1)]);
    }
}
