# `make screenshot` redraws the picture at the top of README.md. It takes about 90 seconds.

.PHONY: screenshot

# The first python3 on PATH may be a private one that lacks the distribution's modules.
SCREENSHOT_PYTHON ?= $(or $(shell for python in /usr/bin/python3 python3; do \
	$$python -c 'import PIL, rich' 2>/dev/null && echo $$python && break; done),\
	$(error no python3 has Pillow and Rich; run 'make deps'))

screenshot: all
	$(SCREENSHOT_PYTHON) contrib/screenshot/screenshot.py $(BUILD)/gputop-qos docs/demo.png
