//! What a newcomer meets: the demo, the manual pages, and the repository as a marketplace.

mod demo;
mod manual;
mod marketplace;
