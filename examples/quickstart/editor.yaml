# The training of run.sh, for fairseq-hydra-train. It changes the working directory, so give absolute paths:
#   fairseq-hydra-train --config-dir examples/quickstart --config-name editor \
#       common.user_dir="$(fairseq-irony path)" task.data="$PWD/runs/quickstart/bin"
task:
  _name: dual_style
  data: ???
model:
  _name: dual_editor
  encoder_embed_dim: 64
  encoder_ffn_embed_dim: 128
  decoder_ffn_embed_dim: 128
criterion:
  _name: denoise_backtranslate
  backtranslate_after: 150
optimizer:
  _name: adam
lr_scheduler:
  _name: inverse_sqrt
  warmup_updates: 50
optimization:
  lr: [0.003]
  clip_norm: 5
  max_update: 250
dataset:
  batch_size: 32
  num_workers: 0
distributed_training:
  ddp_backend: legacy_ddp
checkpoint:
  no_epoch_checkpoints: true
