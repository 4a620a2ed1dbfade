//! The generated files in a real Envoy. Run it with `cargo xtask test --envoy PATH`.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::process::Stdio;

use e2e::{Background, Port};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::process::Command;

use super::*;

fn envoy(file: &Path) -> Command {
    let mut command = Command::new(std::env::var_os("E2E_ENVOY").expect("E2E_ENVOY names an Envoy binary"));
    command.arg("--config-path").arg(file).args(["--log-level", "error"]).stdout(Stdio::null()).kill_on_drop(true);
    command
}

/// Answers every request with its name.
async fn backend(name: &'static str) -> (u16, Background) {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let port = listener.local_addr().unwrap().port();
    let server = Background::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            let mut lines = BufReader::new(&mut stream).lines();
            while lines.next_line().await.is_ok_and(|line| line.is_some_and(|line| !line.is_empty())) {}
            let reply = format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{name}", name.len());
            stream.write_all(reply.as_bytes()).await.unwrap();
        }
    });
    (port, server)
}

async fn ask(address: SocketAddr, header: &str) -> Option<String> {
    let mut stream = TcpStream::connect(address).await.ok()?;
    stream
        .write_all(format!("GET /v1/chat HTTP/1.1\r\nhost: chat\r\nconnection: close\r\n{header}\r\n").as_bytes())
        .await
        .ok()?;
    let mut reply = String::new();
    stream.read_to_string(&mut reply).await.ok()?;
    Some(reply.strip_prefix("HTTP/1.1 200")?.split_once("\r\n\r\n")?.1.to_owned())
}

/// Who answers a plain request, one marked for debugging, and one with another value in that header.
async fn answers(site: &Site, config_map: &str, other_pod: u16) -> Vec<String> {
    let (path, data) = (site.path("envoy.yaml"), site.get("ConfigMap", NS, config_map).await["data"].take());
    std::fs::write(&path, text(&data["envoy.yaml"])).unwrap();
    assert!(envoy(&path).args(["--mode", "validate"]).status().await.unwrap().success(), "{config_map}");

    // To run it here, every address that is not the pod's own server moves to loopback.
    let mut file = e2e::parse_yaml(text(&data["envoy.yaml"])).remove(0);
    let (listener, admin) = (Port::reserve(), Port::reserve());
    let local = |port: u16| json!({"address": "127.0.0.1", "port_value": port});
    file["static_resources"]["listeners"][0]["address"]["socket_address"] = local(listener.address().port());
    file["admin"]["address"]["socket_address"] = local(admin.address().port());
    for cluster in file["static_resources"]["clusters"].as_array_mut().unwrap() {
        let to =
            &mut cluster["load_assignment"]["endpoints"][0]["lb_endpoints"][0]["endpoint"]["address"]["socket_address"];
        if to["address"] != "localhost" {
            *to = local(other_pod);
        }
    }
    std::fs::write(&path, file.to_string()).unwrap();
    let mut process = envoy(&path).args(["--disable-hot-restart", "--concurrency", "1"]).spawn().unwrap();
    let mut answers = Vec::new();
    for header in ["", "X-Yatai-Debug: true\r\n", "X-Yatai-Debug: false\r\n"] {
        answers.push(e2e::eventually("Envoy to answer", async || ask(listener.address(), header).await).await);
    }
    process.kill().await.unwrap();
    answers
}

#[tokio::test]
async fn a_real_envoy_accepts_both_files_and_routes_by_the_debug_header() {
    let ((here, _here), (there, _there)) = (backend("this pod").await, backend("other pod").await);
    let site = Site::new().await;
    let _operator = site.operator().start().await;
    site.serve(
        "chat",
        json!({"annotations": {STEALING: "true"}, "envs": [{"name": "PORT", "value": here.to_string()}]}),
    )
    .await;
    site.wait_applied("chat").await;
    assert_eq!(answers(&site, "chat-envoy-config", there).await, ["this pod", "other pod", "this pod"]);
    assert_eq!(answers(&site, "chat-d-envoy-config", there).await, ["other pod", "this pod", "other pod"]);

    site.change("chat", json!({"annotations": {SHARING: "true"}})).await;
    site.wait_applied("chat").await;
    assert_eq!(answers(&site, "chat-d-envoy-config", there).await, ["this pod"; 3]);
}
