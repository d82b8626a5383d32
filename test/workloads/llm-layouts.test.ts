import { describe, expect, it } from 'vitest';
import { gpuperf, refusal, results } from '../support/cli.js';

const DENSE = 'examples/llm/dense-70b.json';
const LATENT = 'examples/llm/latent-670b.json';
const one = (line: string) => results(`llm ${line}`)[0];
const collective = ({ links }: any, operation: string) =>
  links.collectives.find((each: any) => each.operation === operation);

it('multiplies the tokens by the data-parallel ranks, and nothing else', () => {
  const [alone, four] = results(`llm ${DENSE} --gpu b200 --dp 1,4 --batch 8`);
  expect(four.memory).toEqual(alone.memory);
  expect(four.decode.tokensPerSecond).toBeCloseTo(4 * alone.decode.tokensPerSecond);
  expect(four.decode.tokensPerSecondPerGpu).toBeCloseTo(alone.decode.tokensPerSecond);
});

it('keeps each pair of bridged cards on its bridge', () => {
  expect(one(`${DENSE} --gpu h100-nvl --tp 2 --dp 4`).llm.link).toBe('nvlink');
});

it('keeps a micro-batch in each stage of a pipeline', () => {
  const [whole, staged] = [
    one(`${DENSE} --gpu b200 --batch 8`),
    one(`${DENSE} --gpu b200 --batch 32 --pp 4`),
  ];
  expect(staged.decode.seconds).toBeCloseTo(whole.decode.seconds + staged.decode.links.seconds, 9);
  expect(collective(staged.decode, 'send')).toMatchObject({ calls: 3, bytes: 3 * 8 * 8192 * 2 });
  expect(staged.memory.kvBytes).toBe(whole.memory.kvBytes);
  const embeddings = 128256 * 8192 * 2;
  expect(staged.memory.weightBytes).toBe((whole.memory.weightBytes - 2 * embeddings) / 4 + embeddings);
});

describe('experts', () => {
  it('are dealt out, and their tokens exchanged', () => {
    const [all, spread] = [
      one(`${LATENT} --gpu gb200`),
      one(`${LATENT} --gpu gb200-nvl72 --dp 32 --ep 32 --batch 64`),
    ];
    const expert = 58 * 3 * 7168 * 2048 * (1 + 4 / 128 ** 2);
    expect(all.memory.weightBytes - spread.memory.weightBytes).toBe((256 - 8) * expert);
    // Each token goes to 8 experts in fp8 and comes back in bf16, but for the share that stays on its GPU.
    expect(collective(spread.decode, 'all-to-all')).toMatchObject({
      calls: 2 * 58,
      bytes: (31 / 32) * 58 * 64 * 8 * 7168 * 3,
      link: 'nvlink',
    });
    expect(spread.llm.gpus).toBe(32);
  });

  it('need no exchange within one tensor-parallel group', () => {
    const [cut, dealt] = results(`llm ${LATENT} --gpu h200 --tp 8 --ep 1,8 --batch 16`);
    expect(dealt.decode.links).toEqual(cut.decode.links);
    expect(dealt.memory.weightBytes).toBe(cut.memory.weightBytes);
  });

  it('cross the network between two nodes, and imply their ranks', () => {
    const { llm, decode } = one(`${LATENT} --gpu h200 --ep 16`);
    expect(llm).toMatchObject({
      dp: 16,
      system: 'hgx-h200',
      unmeasured: expect.arrayContaining(['network']),
    });
    expect(collective(decode, 'all-to-all').link).toBe('network');
  });
});

describe('ranking', () => {
  it('lists the layouts that fit, best first, each as its own flags give it', () => {
    const ranked = results(`llm ${DENSE} --gpu h100 --gpus 4`);
    // 141 GB need two GPUs of 85.5 GB for each copy.
    expect(ranked.map(({ llm }) => `${llm.tp}x${llm.pp}`).sort()).toEqual([
      '1x2',
      '1x4',
      '2x1',
      '2x2',
      '4x1',
    ]);
    const rates = ranked.map(({ decode }) => decode.tokensPerSecondPerGpu);
    expect(rates).toEqual(rates.toSorted((a, b) => b - a));
    expect(ranked.filter(({ memory }) => memory.bytes > 0.9 * memory.capacity)).toEqual([]);
    const { tp, pp, dp, batch } = ranked[0].llm;
    expect(one(`${DENSE} --gpu h100 --tp ${tp} --pp ${pp} --dp ${dp} --batch ${batch}`).decode).toEqual(
      ranked[0].decode,
    );
  });

  it('takes the largest batch within a latency', () => {
    const [{ llm, decode }] = results(`llm ${DENSE} --gpu h100 --gpus 4 --tp 4 --max-latency 20ms`);
    expect(decode.seconds).toBeLessThanOrEqual(0.02);
    expect(
      one(`${DENSE} --gpu h100 --tp 4 --batch ${Math.ceil(llm.batch * 1.04) + 1}`).decode.seconds,
    ).toBeGreaterThan(0.02);
  });

  it('fills a system that is named, within 80 columns', () => {
    const { prose, stdout } = gpuperf(`llm ${LATENT} --gpu hgx-h200`);
    expect(prose).toMatch(/^latent-670b on 8 GPUs of HGX H200: about \d+ tokens\/s per GPU, with --/);
    // Each of the eight rates is rounded by at most a half, and so is their sum.
    const [each, all] = [/about (\d+) tokens/, /makes ([\d,]+) a second in all/].map((figure) =>
      Number(figure.exec(prose)![1].replace(',', '')),
    );
    expect(Math.abs(all - 8 * each)).toBeLessThanOrEqual(4.5);
    expect(stdout).not.toMatch(/--\w+\n *\d/);
    expect(stdout.split('\n').filter(({ length }) => length > 80)).toEqual([]);
  });
});

it.each([
  [`${DENSE} --gpu h100 --tp 2 --ep 2`, 'has no experts'],
  [`${DENSE} --gpu h100 --pp 81`, '80 layers do not fill 81 stages'],
  [`${LATENT} --gpu h200 --dp 4 --ep 8`, 'use --ep 4'],
  [`${LATENT} --gpu h100 --gpus 8`, 'try --gpus 16'],
  [`${DENSE} --gpu h100 --gpus 8 --tp 3`, 'no such layout'],
  [`${DENSE} --gpu h100 --gpus 2 --max-latency 1ms`, 'within 1 ms'],
  [`${DENSE} --gpu h100 --max-latency 1s`, 'add --gpus'],
])('refuses %s', (line, message) => {
  expect(refusal(`llm ${line}`)).toContain(message);
});
