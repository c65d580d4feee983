pub mod mailer;
pub mod suppressions;
