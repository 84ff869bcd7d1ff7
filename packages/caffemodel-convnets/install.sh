#!/usr/bin/env bash
# Writes the description of the net that $NET names. It has no weights: they are seeded when none
# are given.
set -euo pipefail

# layer NAME TYPE PARAMETERS [BOTTOM...]: its top has its name, and is the next one's bottom.
layer() {
    local bottoms=("${@:4}")
    printf 'layer { name: "%s" type: "%s" top: "%s"' "$1" "$2" "$1"
    printf ' bottom: "%s"' "${bottoms[@]:-$top}"
    printf ' %s }\n' "$3"
    top=$1
}

relu() {
    printf 'layer { name: "%s/relu" type: "ReLU" top: "%s" bottom: "%s" }\n' "$top" "$top" "$top"
}

# convolve NAME FILTERS KERNEL STRIDE PAD [GROUPS]
convolve() {
    layer "$1" Convolution \
        "convolution_param { num_output: $2 kernel_size: $3 stride: $4 pad: $5 group: ${6:-1} }"
}

# fire NAME SQUEEZED EXPANDED
fire() {
    convolve "$1/squeeze1x1" "$2" 1 1 0 && relu
    convolve "$1/expand1x1" "$3" 1 1 0 && relu
    top=$1/squeeze1x1
    convolve "$1/expand3x3" "$3" 3 1 1 && relu
    layer "$1/concat" Concat "" "$1/expand1x1" "$1/expand3x3"
}

pool() {
    layer "$1" Pooling "pooling_param { pool: MAX kernel_size: 3 stride: 2 }"
}

# Version 1.1 of SqueezeNet (Iandola and others, 2016).
squeezenet() {
    echo 'name: "SqueezeNet 1.1" input: "data" input_shape { dim: [1, 3, 227, 227] }'
    top=data
    convolve conv1 64 3 2 0 && relu
    pool pool1
    fire fire2 16 64 && fire fire3 16 64
    pool pool3
    fire fire4 32 128 && fire fire5 32 128
    pool pool5
    fire fire6 48 192 && fire fire7 48 192 && fire fire8 64 256 && fire fire9 64 256
    convolve conv10 1000 1 1 0 && relu
    layer pool10 Pooling "pooling_param { pool: AVE global_pooling: true }"
    layer prob Softmax ""
}

# MobileNet v1 (Howard and others, 2017) as it is deployed, with BatchNorm folded away.
mobilenet() {
    echo 'name: "MobileNet v1" input: "data" input_shape { dim: [1, 3, 224, 224] }'
    top=data
    convolve conv1 32 3 2 1 && relu
    local channels=32 unit=1 step
    # Each unit's filters and stride.
    for step in 64:1 128:2 128:1 256:2 256:1 512:2 512:1 512:1 512:1 512:1 512:1 1024:2 1024:1; do
        unit=$((unit + 1))
        convolve "conv$unit/depthwise" "$channels" 3 "${step#*:}" 1 "$channels" && relu
        channels=${step%:*}
        convolve "conv$unit/pointwise" "$channels" 1 1 0 && relu
    done
    layer pool Pooling "pooling_param { pool: AVE global_pooling: true }"
    convolve scores 1000 1 1 0
    layer prob Softmax ""
}

normalise() {
    local ends="top: \"$top\" bottom: \"$top\""
    echo "layer { name: \"$top/bn\" type: \"BatchNorm\" $ends }"
    echo "layer { name: \"$top/scale\" type: \"Scale\" $ends scale_param { bias_term: true } }"
}

# bottleneck NAME FILTERS STRIDE IS_FIRST
bottleneck() {
    local input=$top shortcut=$top
    if (($4)); then
        convolve "$1/shortcut" $((4 * $2)) 1 "$3" 0 && normalise
        shortcut=$top top=$input
    fi
    convolve "$1/reduce" "$2" 1 "$3" 0 && normalise && relu
    convolve "$1/3x3" "$2" 3 1 1 && normalise && relu
    convolve "$1/expand" $((4 * $2)) 1 1 0 && normalise
    layer "$1" Eltwise "" "$shortcut" "$top" && relu
}

# ResNet-50 (He and others, 2015).
resnet50() {
    echo 'name: "ResNet-50" input: "data" input_shape { dim: [1, 3, 224, 224] }'
    top=data
    convolve conv1 64 7 2 3 && normalise && relu
    layer pool1 Pooling "pooling_param { pool: MAX kernel_size: 3 stride: 2 }"
    local units=(3 4 6 3) stage unit
    for stage in 0 1 2 3; do
        for ((unit = 0; unit < units[stage]; unit++)); do
            bottleneck "res$((stage + 2))_$unit" $((64 << stage)) \
                $((stage && !unit ? 2 : 1)) $((!unit))
        done
    done
    layer pool5 Pooling "pooling_param { pool: AVE global_pooling: true }"
    layer scores InnerProduct "inner_product_param { num_output: 1000 }"
    layer prob Softmax ""
}

folder=${INSTALL_DIR:-install}
mkdir -p "$folder"
case ${NET:-} in
squeezenet) squeezenet ;;
mobilenet) mobilenet ;;
resnet50) resnet50 ;;
*) echo "choose a net with --tags: squeezenet, mobilenet or resnet50" >&2 && exit 1 ;;
esac >"$folder/deploy.prototxt"
