//! Standard input and output, whose end is put off until every request has its reply. By itself
//! rmcp waits only a few seconds for them, and the calls would run with nobody hearing of it.

use std::collections::HashSet;

use rmcp::RoleServer;
use rmcp::model::{ClientNotification, JsonRpcMessage, RequestId};
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{Stdin, Stdout};

/// Further requests stay unread while this many have no reply.
const AT_ONCE: usize = 16;

pub struct Stdio {
    inner: AsyncRwTransport<RoleServer, Stdin, Stdout>,
    unanswered: HashSet<RequestId>,
    has_ended: bool,
}

impl Stdio {
    pub fn new() -> Self {
        let (input, output) = rmcp::transport::stdio();
        Self {
            inner: AsyncRwTransport::new_server(input, output),
            unanswered: HashSet::new(),
            has_ended: false,
        }
    }

    fn note(&mut self, message: &RxJsonRpcMessage<RoleServer>) {
        match message {
            JsonRpcMessage::Request(request) => {
                self.unanswered.insert(request.id.clone());
            }
            JsonRpcMessage::Notification(sent) => {
                if let ClientNotification::CancelledNotification(cancelled) = &sent.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.unanswered.remove(id);
                }
            }
            _ => {}
        }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = std::io::Error;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        let answered = match &message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        if let Some(id) = answered {
            self.unanswered.remove(id);
        }
        self.inner.send(message)
    }

    /// rmcp drops this future to send a reply, and then calls again.
    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        if !self.has_ended && self.unanswered.len() < AT_ONCE {
            if let Some(message) = self.inner.receive().await {
                self.note(&message);
                return Some(message);
            }
            self.has_ended = true;
        }
        if self.unanswered.is_empty() { None } else { std::future::pending().await }
    }

    async fn close(&mut self) -> Result<(), Self::Error> {
        self.inner.close().await
    }
}
