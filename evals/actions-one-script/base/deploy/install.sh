#!/bin/sh
set -eu

mkdir -p /opt/app
chmod 755 /opt/app
