//! Why the broker cannot be used.

use crate::codec::CodecError;
use lapin::ErrorKind;
use lapin::protocol::{AMQPErrorKind, AMQPHardError, AMQPSoftError};

#[derive(Clone, Debug, thiserror::Error)]
pub enum BrokerError {
    /// A wrong password, vhost or certificate: trying again cannot help.
    #[error("{0}")]
    Refused(String),
    /// The connection is of no more use, but a new one may work.
    #[error("{0}")]
    Lost(String),
}

impl From<CodecError> for BrokerError {
    fn from(error: CodecError) -> Self {
        BrokerError::Lost(format!("a message cannot be sent: {error}"))
    }
}

impl From<lapin::Error> for BrokerError {
    fn from(error: lapin::Error) -> Self {
        match error.kind() {
            ErrorKind::ProtocolError(cause) => match cause.kind() {
                AMQPErrorKind::Soft(AMQPSoftError::ACCESSREFUSED) => BrokerError::Refused(format!(
                    "the user name or password was refused, or lacks a permission ({})",
                    cause.get_message()
                )),
                // The same code also reports a full broker, which may have room later.
                AMQPErrorKind::Hard(AMQPHardError::NOTALLOWED)
                    if !cause.get_message().as_str().contains("limit") =>
                {
                    BrokerError::Refused(format!("the vhost was refused ({})", cause.get_message()))
                }
                _ => BrokerError::Lost(cause.get_message().to_string()),
            },
            ErrorKind::IOError(cause)
                if cause.to_string().to_lowercase().contains("certificate") =>
            {
                BrokerError::Refused(format!(
                    "the certificate was refused ({cause}); --broker-ca names a private CA"
                ))
            }
            ErrorKind::IOError(cause) => BrokerError::Lost(cause.to_string()),
            _ => BrokerError::Lost(error.to_string()),
        }
    }
}

impl BrokerError {
    /// The broker's `max_message_size`, if the error is that a message was larger. AMQP has no
    /// code for this, so it is read from RabbitMQ's words.
    pub(super) fn size_limit(&self) -> Option<usize> {
        let words = self.to_string();
        let (_, rest) = words.split_once("is larger than")?;
        rest.split_whitespace().find_map(|word| word.parse().ok())
    }
}

#[cfg(test)]
mod tests {
    use super::BrokerError;

    #[test]
    fn the_size_limit_is_read_from_the_refusal() {
        let limit = |words: &str| BrokerError::Lost(words.to_owned()).size_limit();
        let refusal =
            "PRECONDITION_FAILED - message size 70000 is larger than configured max size 65536";
        assert_eq!(limit(refusal), Some(65536));
        assert_eq!(limit("no answer within 8 s"), None);
    }
}
