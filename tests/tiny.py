"""Tiny models with the architectures and folder layouts of the real ones."""

import io
import json

import numpy as np
import sentencepiece
import tokenizers
import torch
import transformers
from safetensors.torch import save_file

import toy

WIDTH = 64


def _write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def labse(folder, layers=2):
    """Write an encoder with LaBSE's layout: BERT, CLS pooling, a dense layer with tanh, and normalisation.

    Its weights are set so that it knows the toy corpus. A word and its translation have one embedding, and each
    position takes in a little of the sentence's mean.
    """
    meanings = {word: english for english, german in toy.WORDS.items() for word in (english, german)}
    meanings |= {character: english for word, english in toy.CHINESE.items() for character in word}
    meanings |= {english: english for english in toy.CHINESE.values()}
    tokens = ["[PAD]", "[CLS]", "[SEP]", "[MASK]", "[UNK]", *meanings]
    draw = np.random.RandomState(0)
    vectors = {meaning: draw.randn(WIDTH) for meaning in dict.fromkeys(["[UNK]", *meanings.values()])}
    table = [vectors.get(meanings.get(token, token), np.zeros(WIDTH)) for token in tokens]
    sizes = {"hidden_size": WIDTH, "num_attention_heads": 1, "intermediate_size": 8, "num_hidden_layers": layers}
    model = transformers.BertModel(
        transformers.BertConfig(vocab_size=len(tokens), max_position_embeddings=64, **sizes)
    )
    with torch.no_grad():
        for name, weight in model.named_parameters():
            weight.fill_(1.0 if name.endswith("LayerNorm.weight") else 0.0)
        model.embeddings.word_embeddings.weight.copy_(torch.tensor(np.array(table)))
        for layer in model.encoder.layer:
            layer.attention.self.value.weight.copy_(torch.eye(WIDTH))
            layer.attention.output.dense.weight.copy_(0.1 * torch.eye(WIDTH))
    model.save_pretrained(folder)
    vocabulary = {token: number for number, token in enumerate(tokens)}
    transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    modules = {"Transformer": "", "Pooling": "1_Pooling", "Dense": "2_Dense", "Normalize": "3_Normalize"}
    _write_json(
        folder / "modules.json",
        [{"path": p, "type": f"sentence_transformers.models.{m}"} for m, p in modules.items()],
    )
    _write_json(
        folder / "1_Pooling/config.json", {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}
    )
    dense = {"in_features": WIDTH, "out_features": WIDTH, "bias": True}
    _write_json(
        folder / "2_Dense/config.json", dense | {"activation_function": "torch.nn.modules.activation.Tanh"}
    )
    weights = {"linear.weight": 0.5 * torch.eye(WIDTH), "linear.bias": torch.zeros(WIDTH)}
    save_file(weights, folder / "2_Dense/model.safetensors")
    return folder


def _learn_pieces(texts):
    proto = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_writer=proto, vocab_size=200, hard_vocab_limit=False,
        character_coverage=1.0, pad_id=0, eos_id=1, unk_id=2, bos_id=-1, minloglevel=2,
    )  # fmt: skip
    model = sentencepiece.SentencePieceProcessor(model_proto=proto.getvalue())
    return proto.getvalue(), [(model.id_to_piece(n), model.get_score(n)) for n in range(model.get_piece_size())]


def t5(folder, later=False):
    """Write a T5, or with `later` an mT5: gated layers, narrower heads, and an untied output layer."""
    _, pieces = _learn_pieces(
        [text for pair in toy.pairs(300) for text in pair] + ["translate English to German:"] * 50
    )
    transformers.T5Tokenizer(vocab=pieces, extra_ids=0).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"d_model": WIDTH, "d_kv": 16, "d_ff": 128, "num_layers": 2, "num_heads": 4}
    kind, sizes = (transformers.MT5Config, sizes | {"num_heads": 3}) if later else (transformers.T5Config, sizes)
    config = kind(vocab_size=len(pieces), decoder_start_token_id=0, **sizes)
    model = transformers.AutoModelForSeq2SeqLM.from_config(config)
    if later:
        model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.shared.weight) / WIDTH**0.5)
        model.config.tie_word_embeddings = False
    model.save_pretrained(folder)
    return folder


def marian(folder, separate=False, languages=(), pairs=None, positions=64):
    """Write an OPUS-MT model: a sentencepiece model for each side, and one vocabulary with padding last.

    With `separate`, each side has a vocabulary and a table. `languages` are tokens such as `>>deu<<`.
    """
    folder.mkdir(parents=True, exist_ok=True)
    sides = []
    for name, texts in zip(("source", "target"), zip(*pairs or toy.pairs(300), strict=True), strict=True):
        proto, pieces = _learn_pieces(texts)
        (folder / f"{name}.spm").write_bytes(proto)
        sides.append([piece for piece, _ in pieces[3:]])
    if separate:  # Marian's two vocabularies have one size.
        sides = [side + [f"▁spare{n}" for n in range(len(side), max(map(len, sides)))] for side in sides]
    else:
        sides = [[*sides[0], *sides[1], *languages]]
    files = [str(folder / name) for name in ("source.spm", "target.spm")]
    for name, side in zip(("vocab.json", "target_vocab.json"), sides, strict=False):
        tokens = dict.fromkeys(["</s>", "<unk>", *side, "<pad>"])
        _write_json(folder / name, {token: number for number, token in enumerate(tokens)})
        files.append(str(folder / name))
    transformers.MarianTokenizer(*files, separate_vocabs=separate).save_pretrained(folder)
    torch.manual_seed(0)
    sizes, pad = {"layers": 2, "attention_heads": 4, "ffn_dim": 128}, len(tokens) - 1
    config = transformers.MarianConfig(
        vocab_size=len(tokens), d_model=WIDTH, max_position_embeddings=positions, scale_embedding=True,
        init_std=0.1, pad_token_id=pad, decoder_start_token_id=pad, eos_token_id=0,
        share_encoder_decoder_embeddings=not separate,
        **{f"{stack}_{name}": size for stack in ("encoder", "decoder") for name, size in sizes.items()},
    )  # fmt: skip
    model = transformers.MarianMTModel(config)
    model.final_logits_bias.normal_(std=0.1)
    model.save_pretrained(folder)
    return folder


def _write_m2m_network(folder, size):
    torch.manual_seed(0)
    sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 128, "layerdrop": 0.3}
    config = transformers.M2M100Config(
        vocab_size=size, d_model=WIDTH, max_position_embeddings=128, init_std=0.1,
        **{f"{stack}_{name}": size for stack in ("encoder", "decoder") for name, size in sizes.items()},
    )  # fmt: skip
    transformers.M2M100ForConditionalGeneration(config).save_pretrained(folder)
    return folder


def m2m100(folder):
    """Write an M2M100. After its sentencepiece vocabulary come a token for each language and eight unused rows."""
    proto, pieces = _learn_pieces([text for pair in toy.pairs(300) for text in pair])
    (folder / "pieces.spm").write_bytes(proto)
    tokens = ["<s>", "<pad>", "</s>", "<unk>", *(piece for piece, _ in pieces[3:])]
    _write_json(folder / "vocab.json", {token: number for number, token in enumerate(tokens)})
    transformers.M2M100Tokenizer(str(folder / "vocab.json"), str(folder / "pieces.spm")).save_pretrained(folder)
    return _write_m2m_network(folder, len(tokens) + 108)


def nllb(folder):
    """Write an NLLB: M2M100's network, with a BPE tokenizer and FLORES's names for languages."""
    learner = tokenizers.Tokenizer(tokenizers.models.BPE())
    learner.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    trainer = tokenizers.trainers.BpeTrainer(special_tokens=["<s>", "<pad>", "</s>", "<unk>"], show_progress=False)
    texts = [text.replace(".", " .") for pair in toy.pairs(300) for text in pair]
    learner.train_from_iterator(texts, trainer)
    learned = json.loads(learner.to_str())["model"]
    tokenizer = transformers.NllbTokenizer(learned["vocab"], list(map(tuple, learned["merges"])))
    tokenizer.save_pretrained(folder)
    return _write_m2m_network(folder, len(tokenizer) + 2)


CHAT = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def language_model(folder, architecture="llama", chat=CHAT, **sizes):
    """Write a decoder-only model with SmolLM2's layout: a BPE of bytes, whose padding is the end of a turn.

    As in Qwen, the output layer has rows for which there is no token.
    """
    learner = tokenizers.ByteLevelBPETokenizer()
    texts = [text for pair in toy.pairs(300) for text in pair]
    texts += ["system\nEnglish to German\nuser\nTranslate: =\nassistant\n"] * 9
    learner.train_from_iterator(texts, 600, show_progress=False, special_tokens=["<|im_start|>", "<|im_end|>"])
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=learner._tokenizer, eos_token="<|im_end|>", pad_token="<|im_end|>", chat_template=chat
    )
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": WIDTH, "intermediate_size": 64, "num_hidden_layers": 2, "head_dim": 16} | sizes
    config = transformers.AutoConfig.for_model(
        architecture, vocab_size=len(tokenizer) + 8, num_attention_heads=4, num_key_value_heads=2,
        initializer_range=0.15, bos_token_id=0, eos_token_id=1, pad_token_id=1, **sizes,
    )  # fmt: skip
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return folder
