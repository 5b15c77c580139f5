# Rebuilds all models. `make models PHOTOS=DIR` in the package's folder runs this, and resumes it if it was broken off.
WORK ?= build/models
RENDERS := $(WORK)/renders
COCO := $(PHOTOS)/coco_train2017 $(PHOTOS)/coco_val2017
ANUNNAKI := .venv/bin/anunnaki
# Status 1 is a search's finding, and no reason to stop.
GO_ON := || test $$? = 1

# What the detector learnt from, and what it has not seen.
TAUGHT := $(RENDERS)/train/gazebo $(RENDERS)/train/twin $(COCO)
UNSEEN_PHOTOS := $(WORK)/detector/held-out-3.json $(WORK)/detector/held-out-4.json
UNSEEN := $(RENDERS)/search $(UNSEEN_PHOTOS)
DETECTORS := detector detector-haze detector-low-light detector-lens
card = $(WORK)/$(1)/$(1).yaml
haze := fog dust rainfall
low-light := lighting
lens := raindrop flare

.SECONDARY:
.PHONY: all
all: $(WORK)/oracle/report.html
	cp $(foreach name,$(DETECTORS) oracle,$(call card,$(name)) $(WORK)/$(name)/$(name).onnx) models/
	.venv/bin/python -m anunnaki_ros.train.line_follower models/line-follower.onnx

# Scenes of one number are the same in both simulators, so no number is used twice. The benchmarks alone use `test`.
$(RENDERS)/done:
	$(ANUNNAKI) render -o $(RENDERS)/train/gazebo --sim gazebo --first 0 --scenes 64
	$(ANUNNAKI) render -o $(RENDERS)/train/twin --first 100 --scenes 80
	$(ANUNNAKI) render -o $(RENDERS)/search --sim gazebo --first 200 --scenes 10
	$(ANUNNAKI) render -o $(RENDERS)/search --first 300 --scenes 10
	$(ANUNNAKI) render -o $(RENDERS)/test --sim gazebo --first 400 --scenes 10
	$(ANUNNAKI) render -o $(RENDERS)/test --first 500 --scenes 4
	$(ANUNNAKI) render -o $(RENDERS)/built-up --built-up --sim gazebo --first 600 --scenes 10
	$(ANUNNAKI) render -o $(RENDERS)/built-up --built-up --first 700 --scenes 10
	touch $@

$(WORK)/detector/done: $(RENDERS)/done
	$(ANUNNAKI) train --data $(TAUGHT) --batch 64 -o $(@D)
	touch $@

$(WORK)/enki-%/report.html: $(WORK)/detector/done
	$(ANUNNAKI) enki $(call card,detector) --data $(UNSEEN) --spec models/weather.yaml --effects $($*) \
		--size 40 -o $(@D) $(GO_ON)

$(WORK)/detector-%/report.html: $(WORK)/enki-%/report.html
	$(ANUNNAKI) robustify $(call card,detector) $(<D) --data $(TAUGHT) --steps 3000 --batch 64 --rho 0.75 \
		--images 32 -o $(@D) $(GO_ON)

# The detectors bear far more weather in renders than in photos, so the two are measured apart.
$(WORK)/oracle/report.html: $(WORK)/detector-haze/report.html $(WORK)/detector-low-light/report.html $(WORK)/detector-lens/report.html
	$(ANUNNAKI) enlil $(foreach name,$(DETECTORS),$(call card,$(name))) --data $(RENDERS)/search \
		--extra $(RENDERS)/train $(RENDERS)/built-up --apart $(COCO) --apart-unseen $(UNSEEN_PHOTOS) \
		--spec models/weather.yaml --budget 72 --steps 3500 --batch 64 -o $(@D) $(GO_ON)
