//! What keys and clicks do in the pane. Whatever reaches beyond the screen is handed back as an [`Effect`].

#[cfg(test)]
mod tests;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;

use crate::model::Millis;
use crate::model::agentes::Tab;
use crate::model::routes::{Column, Route, Routes};
use crate::view::tabs::{Cursor, Drawn, Scene, Target, View};

const WHEEL_ROWS: isize = 3;

#[derive(Default)]
pub struct Ui {
    pub tab: Tab,
    view: View,
    /// The last frame, which is what a click lands on.
    drawn: Drawn,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Close,
    Clear,
    KeepCache(bool),
    /// Sets an agent type's row, or with `None` has it follow `*` again.
    Route(String, Option<Route>),
    Routes(Routes),
}

impl Ui {
    /// Draws, and returns how long until time alone changes what is shown, so that an idle pane sleeps.
    pub fn draw(&mut self, buffer: &mut Buffer, scene: &Scene) -> Option<Millis> {
        self.drawn = self.view.draw(buffer, self.tab, scene);
        self.drawn.changes_in
    }

    pub fn input(&mut self, event: &Event, scene: &Scene) -> Option<Effect> {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.key(key, scene),
            Event::Mouse(mouse) => self.mouse(mouse, scene),
            _ => None,
        }
    }

    fn key(&mut self, key: &KeyEvent, scene: &Scene) -> Option<Effect> {
        if key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT) {
            return (key.modifiers == KeyModifiers::CONTROL && key.code == KeyCode::Char('c')).then_some(Effect::Close);
        }
        if std::mem::take(&mut self.view.is_asking) && key.code != KeyCode::Char('q') {
            return matches!(key.code, KeyCode::Char('s' | 'S' | 'y' | 'Y') | KeyCode::Enter).then_some(Effect::Clear);
        }
        // A page keeps one row of the one before.
        let page = self.drawn.height.saturating_sub(1).max(1) as isize;
        let scroll = self.view.scroll(self.tab);
        match key.code {
            KeyCode::Char('q') => return Some(Effect::Close),
            KeyCode::Char('c') => return self.press(Target::Keeper, true, scene),
            KeyCode::Char('x') => self.view.is_asking = true,
            KeyCode::Char(digit @ '1'..='4') => self.tab = Tab::of_key(digit)?,
            KeyCode::Tab => self.tab = Tab::ALL[(self.tab as usize + 1) % 4],
            KeyCode::BackTab => self.tab = Tab::ALL[(self.tab as usize + 3) % 4],
            KeyCode::PageUp => scroll.by(-page),
            KeyCode::PageDown => scroll.by(page),
            KeyCode::Home => scroll.home(),
            KeyCode::End => scroll.end(),
            code if self.tab == Tab::Routes => return self.routes_key(code, scene),
            KeyCode::Up | KeyCode::Char('k') => scroll.by(-1),
            KeyCode::Down | KeyCode::Char('j') => scroll.by(1),
            _ => {}
        }
        None
    }

    fn routes_key(&mut self, code: KeyCode, scene: &Scene) -> Option<Effect> {
        let types = scene.agent_types();
        let (mut row, mut column) = (self.view.cursor.row.min(types.len()), self.view.cursor.column);
        let mut effect = None;
        match code {
            KeyCode::Char('r') => return self.press(Target::Recommended, true, scene),
            KeyCode::Char('i') => return self.press(Target::InheritAll, true, scene),
            // Past the presets there is nothing to select, but there is more to read.
            KeyCode::Down | KeyCode::Char('j') if row == types.len() => {
                self.view.scroll(Tab::Routes).by(1);
                return None;
            }
            KeyCode::Down | KeyCode::Char('j') => row += 1,
            KeyCode::Up | KeyCode::Char('k') => row = row.saturating_sub(1),
            KeyCode::Left | KeyCode::Char('h') => column = Column::Model,
            KeyCode::Right | KeyCode::Char('l') => column = Column::Effort,
            KeyCode::Enter | KeyCode::Char(' ') | KeyCode::Backspace => {
                let target = match (types.get(row), column) {
                    (Some(kind), _) => Target::Route(kind.clone(), Some(column)),
                    (None, Column::Model) => Target::Recommended,
                    (None, Column::Effort) => Target::InheritAll,
                };
                effect = self.press(target, code != KeyCode::Backspace, scene);
            }
            KeyCode::Delete | KeyCode::Char('d') => {
                effect = types.get(row).map(|kind| Effect::Route(kind.clone(), None))
            }
            _ => return None,
        }
        self.view.cursor = Cursor { row, column };
        self.view.scroll(Tab::Routes).reveal(row);
        effect
    }

    fn mouse(&mut self, mouse: &MouseEvent, scene: &Scene) -> Option<Effect> {
        match mouse.kind {
            MouseEventKind::ScrollUp => self.view.scroll(self.tab).by(-WHEEL_ROWS),
            MouseEventKind::ScrollDown => self.view.scroll(self.tab).by(WHEEL_ROWS),
            MouseEventKind::Down(button @ (MouseButton::Left | MouseButton::Right)) => {
                let was_asking = std::mem::take(&mut self.view.is_asking);
                let place = (mouse.column, mouse.row).into();
                let (_, target) = self.drawn.targets.iter().find(|(area, _)| area.contains(place))?;
                // While the question stands, a click elsewhere only withdraws it.
                if was_asking == matches!(target, Target::Answer(_)) {
                    return self.press(target.clone(), button == MouseButton::Left, scene);
                }
            }
            _ => {}
        }
        None
    }

    /// Only a route's value can be pressed backwards.
    fn press(&mut self, target: Target, forwards: bool, scene: &Scene) -> Option<Effect> {
        match target {
            Target::Route(kind, column) => {
                let row = scene.agent_types().iter().position(|known| *known == kind)?;
                self.view.cursor = Cursor { row, column: column.unwrap_or(self.view.cursor.column) };
                let route = scene.settings.routes.effective(&kind).turned(column?, forwards);
                Some(Effect::Route(kind, Some(route)))
            }
            _ if !forwards => None,
            Target::Tab(tab) => {
                self.tab = tab;
                None
            }
            Target::Recommended => Some(Effect::Routes(Routes::recommended())),
            Target::InheritAll => Some(Effect::Routes(Routes::default())),
            Target::Keeper => Some(Effect::KeepCache(!scene.settings.keep_cache)),
            Target::Answer(yes) => yes.then_some(Effect::Clear),
        }
    }
}
