//! The shell line that starts a packaged graph.

use controller_core::Failure;

use super::{Server, service};
use crate::fault;

pub fn start_line(server: &Server) -> Result<String, Failure> {
    let mut line = String::from("uv run compoundai start");
    let service_name = &server.spec.service_name;
    if !service_name.is_empty() {
        line += " --service-name ";
        line += &word("spec.serviceName", service_name, "")?;
    }
    for (key, service) in &server.spec.external_services {
        let field = format!("spec.externalServices[{key}]");
        let value = &service.deployment_selector_value;
        let dependency = match service.deployment_selector_key.as_str() {
            "name" => format!("{key}=http://{}:{}", service::host(value, server.namespace), service::HTTP_PORT),
            "nova" => format!("{key}=nova://{value}"),
            other => {
                let field = format_args!("{field}.deploymentSelectorKey");
                return Err(fault::invalid(field, other, "is neither \"name\" nor \"nova\""));
            }
        };
        line += " --depends ";
        line += &word(&field, &dependency, "\"")?;
    }
    Ok(line)
}

/// One argument that reaches the server unchanged, through the kubelet's `$(VAR)` expansion and `sh`.
/// Harmless text is written between `plain_quotes`, as NVIDIA's operator writes it.
fn word(field: &str, text: &str, plain_quotes: &str) -> Result<String, Failure> {
    if text.contains('\0') {
        Err(fault::invalid(field, text, "holds a NUL character, which no command line can carry"))
    } else if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.,:/=@+-".contains(&byte)) {
        Ok(format!("{plain_quotes}{text}{plain_quotes}"))
    } else {
        Ok(format!("'{}'", text.replace('\'', r"'\''").replace('$', "$$")))
    }
}
