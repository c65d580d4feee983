import { defaultPayloadConverter, type PayloadConverter } from "@temporalio/common";

/** A signal whose payload cannot be decoded would otherwise fail every task of its workflow, for ever. */
export const payloadConverter: PayloadConverter = {
  toPayload: (value) => defaultPayloadConverter.toPayload(value),
  fromPayload<T>(payload: Parameters<PayloadConverter["fromPayload"]>[0]): T {
    try {
      return defaultPayloadConverter.fromPayload(payload);
    } catch {
      return { undecodable: true } as T;
    }
  },
};
