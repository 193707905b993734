# Rust, and what `warplings setup` needs: g++, which the image has, and pip.
FROM rust:1-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends python3-pip python3-venv sudo \
    && rm -rf /var/lib/apt/lists/* \
    && rustup component add clippy rustfmt \
    && useradd --create-home --shell /bin/bash learner \
    && echo 'learner ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/learner
