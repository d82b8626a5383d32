/** What a `model_type` means beyond the fields of its configuration. */
export interface Family {
  /** What Hugging Face's Transformers takes for fields that are left out, where that is not Llama's rule. */
  defaults?: Record<string, string | number | boolean>;
  /** Inside a multimodal configuration even the sizes are left out where they are these. */
  sizes?: Record<string, number>;
  ungated?: boolean;
  /**
   * Which layers `sliding_window` is for, when no `layer_types` lists them: all (the default), all but each
   * `sliding_window_pattern`th, those from `max_window_layers` on, or every other one before that.
   */
  windows?: 'pattern' | 'upper' | 'alternate-lower';
}

const TIED = { tie_word_embeddings: true };
const EIGHT_KV_HEADS = { num_key_value_heads: 8 };
const QWEN = { use_sliding_window: false, max_window_layers: 28 };
const GEMMA = { ...TIED, head_dim: 256 };
const WINDOWED = { sliding_window: 4096 };
const SEVEN_BILLION = { num_hidden_layers: 32, hidden_size: 4096, num_attention_heads: 32 };

export const FAMILIES: Readonly<Record<string, Family>> = {
  llama: { sizes: { ...SEVEN_BILLION, intermediate_size: 11_008 } },
  mistral: {
    defaults: { ...EIGHT_KV_HEADS, ...WINDOWED },
    sizes: { ...SEVEN_BILLION, intermediate_size: 14_336 },
  },
  ministral: { defaults: { ...EIGHT_KV_HEADS, ...WINDOWED } },
  ministral3: { defaults: { ...EIGHT_KV_HEADS, head_dim: 128 } },
  mixtral: { defaults: EIGHT_KV_HEADS },
  qwen2: { defaults: QWEN, windows: 'upper' },
  qwen2_vl: { defaults: QWEN, windows: 'upper' },
  qwen2_5_vl: { defaults: QWEN, windows: 'upper' },
  qwen2_moe: { defaults: QWEN, windows: 'alternate-lower' },
  qwen3: { defaults: { ...QWEN, head_dim: 128 }, windows: 'upper' },
  qwen3_vl: { defaults: { head_dim: 128 } },
  qwen3_moe: { defaults: QWEN },
  qwen3_vl_moe: {},
  gemma: { defaults: GEMMA },
  gemma2: { defaults: { ...GEMMA, ...WINDOWED, sliding_window_pattern: 2 }, windows: 'pattern' },
  gemma3: {
    defaults: {
      ...GEMMA,
      ...WINDOWED,
      sliding_window_pattern: 6,
      num_attention_heads: 8,
      num_key_value_heads: 4,
      vocab_size: 262_208,
    },
    windows: 'pattern',
  },
  gpt_oss: {
    defaults: { ...EIGHT_KV_HEADS, head_dim: 64, sliding_window: 128, sliding_window_pattern: 2 },
    windows: 'pattern',
  },
  phi: { ungated: true },
  phi3: {},
  phimoe: { defaults: EIGHT_KV_HEADS },
  olmo: {},
  olmo2: {},
  olmo3: { defaults: { ...WINDOWED, sliding_window_pattern: 4 }, windows: 'pattern' },
  olmoe: {},
  granite: {},
  granitemoe: {},
  granitemoeshared: {},
  cohere: { defaults: TIED },
  cohere2: { defaults: { ...TIED, ...WINDOWED, sliding_window_pattern: 4 }, windows: 'pattern' },
  glm: { defaults: { head_dim: 128, num_key_value_heads: 2 } },
  glm4: { defaults: { head_dim: 128, num_key_value_heads: 2 } },
  glm4_moe: { defaults: { ...EIGHT_KV_HEADS, n_shared_experts: 1, first_k_dense_replace: 1 } },
  deepseek: {},
  internlm2: {},
  minimax_m2: { defaults: { ...EIGHT_KV_HEADS, head_dim: 128 } },
  nemotron: { ungated: true },
  seed_oss: { defaults: { ...EIGHT_KV_HEADS, head_dim: 128 } },
  smollm3: { defaults: { ...TIED, num_key_value_heads: 4, use_sliding_window: false } },
  stablelm: {},
  starcoder2: { defaults: { ...TIED, num_key_value_heads: 2 }, ungated: true },
};

/** Fields that give away a design which the operators here would misdescribe, whatever the `model_type` says. */
export const FOREIGN_FIELDS: readonly [fields: RegExp, design: string][] = [
  [/^(kv|q)_lora_rank$/, 'multi-head latent attention (MLA)'],
  [/^(mamba|ssm)_|^(state_size|hybrid_override_pattern)$/, 'state-space layers'],
  [/^linear_(num|key|value|conv|attn)_/, 'linear attention'],
  [/^(is_encoder_decoder|add_cross_attention|cross_attention_layers)$/, 'cross-attention to an encoder'],
  [/^attention_chunk_size$/, 'chunked attention'],
  [/^(num_kv_shared_layers|use_cla)$/, 'a KV cache that layers share'],
  [/^block_configs$/, 'layers of different shapes'],
];
